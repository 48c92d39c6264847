"""Choose which of a result's numbers go into its row, since the roles take one test."""

import re

from prep_adapters.adapters.text.clauses import Clause, read_df
from prep_adapters.adapters.text.estimate import choose_estimate
from prep_adapters.adapters.text.notation import value

ByRole = dict[str, str]

_LIMITS = ("ci_low", "ci_high", "ci_level")
_TEST = ("t", "z", "f", "chi2", "df", "df_num", "n")
_ESTIMATE = ("estimate", "ratio", "effect_name", "std_error", *_LIMITS)
_SIGNED = ("t", "z", "estimate", "d", "r")
# A correlation that is pooled over studies, and is less precise than their N implies.
_POOLED = re.compile(
    r"\bk ?= ?\d|meta-?analy|random[- ]effects|\d (?:\w{1,15} )?studies"
    r"|\b(?:pooled|summary|weighted|mean|average) (?:correlation|effect|estimate|r\b)",
    re.IGNORECASE,
)
# Where a minus is printed as the digit 2, -1.5 reads 21.5.
_MAY_HIDE_A_MINUS = {
    **dict.fromkeys(["t", "z"], re.compile(r"2\d")),
    # These are often printed without their leading 0.
    **dict.fromkeys(["estimate", "d"], re.compile(r"2[\d.]")),
}


class Result:
    """The usable parts of a group of clauses.

    Attributes
    ----------
    p, adjusted_p, statistic, other_test : Clause or None
        `p` is the adjusted one if there is no other.
    estimate : Estimate or None
    cells : dict
        The statistic and the estimate, as far as they go together, by role.
    unsigned : bool
        Whether the direction is in doubt.
    """

    def __init__(self, sentence: str, members: list[Clause], *, no_signs: bool) -> None:
        """Read a group. With `no_signs`, its text has lost every minus sign."""
        members = [
            clause
            for previous, clause in zip([None, *members], members, strict=False)
            if not _is_coordinate(previous, clause)
            and not (no_signs and _may_hide_a_minus(clause))
        ]
        first = {clause.kind: clause for clause in reversed(members)}
        self._sentence = sentence
        self._first = members[0] if members else None
        self._limits = first.get("limits")
        self._df = first.get("df")
        self._n = first.get("n")
        self.adjusted_p = first.get("adjusted p")
        self.p = first.get("p", self.adjusted_p)
        self.statistic = first.get("statistic")
        self.other_test = first.get("other test")
        self.estimate = (
            choose_estimate(sentence, members) if "effect" in first else None
        )
        self.cells = self._with_estimate(self._test())
        self.unsigned = self._sign_is_in_doubt(no_signs=no_signs)
        if self.unsigned or "ci_low" not in self.cells:
            self.cells = _without(self.cells, _LIMITS)

    @property
    def has_test(self) -> bool:
        """Whether there is evidence other than p."""
        roles = self.cells.keys()
        if "r" in roles and roles & {"df", "n"}:
            return True
        return bool(roles & {"t", "z", "f", "chi2", "std_error", "ci_low"})

    @property
    def has_precision(self) -> bool:
        """Whether it has an estimate with a standard error or limits."""
        return "std_error" in self.cells or "ci_low" in self.cells

    @property
    def is_beta_with_error(self) -> bool:
        """Whether its only test is a β, which may be standardized, over an error."""
        name = self.estimate.clauses[0].name if self.estimate else None
        is_beta = name is not None and name.family == "beta"
        return is_beta and "std_error" in self.cells and self.statistic is None

    @property
    def p_is_inside_limits(self) -> bool:
        """Whether p is a probability with its own limits: "p = .4, 95% CI .2-.6"."""
        if self.p is None or self._limits is None or self.estimate or self.statistic:
            return False
        low, high = (value(self._limits.cells[role]) for role in _LIMITS[:2])
        inside = 0 <= low < value(self.p.cells["p"]) < high <= 1
        return inside and self._first is self.p

    @property
    def is_bare(self) -> bool:
        """Whether a lone t or z may be a time or a place: "t = 2.50", "t50 = 4.5"."""
        test = self.statistic
        if self.p or test is None or test.label not in ("t", "z") or self._df:
            return False
        of_estimate = self.estimate and self.estimate.is_named_in_full
        printed = self._sentence[test.start : test.end]
        return not (of_estimate or re.search(r"stat|value|[(\[]", printed))

    def drop_statistic(self) -> None:
        """Leave the result to be scored by its p."""
        self.cells = _without(self.cells, _TEST)

    def drop_estimate(self) -> None:
        """Leave the result to be scored by its statistic or its p."""
        self.cells = _without(self.cells, _ESTIMATE)

    @property
    def span(self) -> tuple[int, int]:
        """Where the result starts and ends, with any bracket that opens inside it."""
        parts = [self.p, self.adjusted_p, self.statistic, self.other_test, self._df]
        parts += self.estimate.clauses if self.estimate else []
        parts += [self._n] if "r" in self.cells else []
        start = min(clause.start for clause in parts if clause)
        end = max(clause.end for clause in parts if clause)
        words = self._sentence[start:end]
        for opening, closing in ("[]", "()"):
            if self._sentence.startswith(closing, end):
                end += words.count(opening) > words.count(closing)
        return start, end

    def _test(self) -> ByRole:
        """Return the statistic with its df, or nothing if it cannot be scored."""
        if self.statistic is None:
            return {}
        role = self.statistic.label
        cells = self._stated_df(role) | self.statistic.cells
        df = cells.get("df" if role in ("t", "f") else "df_num")
        is_limit = cells[role][0] in "<>"
        # With no df, "z > 2.3" is most often a threshold.
        if df is None and (role in ("f", "chi2") or is_limit):
            return {}
        has_decimals = "." in cells[role]
        if self.p:
            return cells if df or has_decimals else {}
        # Without a p, "z = 3", "t1 = 0.5" and "f(1, 2) = 3" may well be algebra.
        printed = self._sentence[self.statistic.start : self.statistic.end]
        in_full = df and printed[0] not in "fx" and (role == "chi2" or float(df) > 2)
        of_estimate = self.estimate and self.estimate.is_named_in_full
        is_test = in_full or of_estimate or re.search("stat|value", printed)
        is_test = is_test or re.fullmatch(r"[tzZ] ?= ?\D?\d{1,2}\.\d{2,3}", printed)
        return cells if is_test and (is_limit or has_decimals) else {}

    def _stated_df(self, role: str) -> ByRole:
        return read_df(self._df.label, role) if self._df else {}

    def _with_estimate(self, test: ByRole) -> ByRole:
        estimate = self.estimate
        if estimate is None or float(test.get("df_num", 1)) > 1:
            return test
        own = estimate.cells | {"effect_name": estimate.effect_name}
        if estimate.role == "r":
            return self._correlation(own, test)
        if estimate.role == "d" and "df" in test:
            # Such limits are often of the raw difference, and t gives those of d.
            own = _without(own, _LIMITS)
        return test | own

    def _correlation(self, r: ByRole, test: ByRole) -> ByRole:
        """Return the statistic with the sign of r, or r if it has limits or no test."""
        if test and "ci_low" not in r:
            role = "t" if "t" in test else "z"
            if value(r["r"]) < 0 and test.get(role, "<")[0] not in "<>":
                return test | {role: "-" + test[role].lstrip("+-")}
            return test
        r = self._stated_df("r") | ({"df": test["df"]} if "df" in test else {}) | r
        # A partial correlation's df do not follow from n.
        if self._n and r["effect_name"] != "partial correlation":
            around = max(self._n.start - 200, 0), self._n.end + 60
            r |= {} if _POOLED.search(self._sentence, *around) else self._n.cells
        if "n" in r and float(r["n"]) < float(r.get("df", 0)) + 2:
            del r["n"]
        return r

    def _sign_is_in_doubt(self, *, no_signs: bool) -> bool:
        in_doubt = bool(self.estimate and self.estimate.unsigned)
        if "ratio" in self.cells:
            return in_doubt
        in_doubt |= no_signs or bool(self.statistic and self.statistic.unsigned)
        return in_doubt and any(role in self.cells for role in _SIGNED)


def _without(cells: ByRole, roles: tuple[str, ...]) -> ByRole:
    return {role: cell for role, cell in cells.items() if role not in roles}


def _is_coordinate(previous: Clause | None, clause: Clause) -> bool:
    """Tell whether a z is the last of x, y and z."""
    return bool(previous and previous.label in ("y", "Y") and clause.label == "z")


def _may_hide_a_minus(clause: Clause) -> bool:
    return any(
        start.match(clause.cells.get(role, ""))
        for role, start in _MAY_HIDE_A_MINUS.items()
    )
