"""The roles that a table's columns can have, and reading a column in its role."""

import re
from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias, TypedDict

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import check_choice, shown
from prep_adapters.checks.frames import column, texts
from prep_adapters.checks.numbers import Range, describe, outside
from prep_adapters.checks.rounding import MISSING, Printed
from prep_adapters.checks.typed import CellKind, typed_numbers
from prep_adapters.core.effect_names import RANK_CORRELATIONS, standard_name
from prep_adapters.core.effects import Effects
from prep_adapters.core.index_labels import in_row_order
from prep_adapters.core.notes import first_text, select_text
from prep_adapters.core.scenario import Design
from prep_adapters.theory.arrays import Array, Floats, fill, known
from prep_adapters.theory.designs import ONE_SAMPLE, PAIRED, TWO_SAMPLE, is_one_group

# A column's name or, for a number that every row shares, that number.
Role: TypeAlias = Hashable | float


class Roles(TypedDict, total=False):
    """The options of `tidy` and `add` that say what a table's columns are."""

    p: Role
    t: Role
    z: Role
    f: Role
    chi2: Role
    r: Role
    d: Role
    estimate: Role
    ratio: Role
    std_error: Role
    ci_low: Role
    ci_high: Role
    ci: Hashable
    ci_level: Role
    df: Role
    df_num: Role
    n: Role
    n_group: Role
    n_reference: Role
    mean_group: Role
    mean_reference: Role
    sd_group: Role
    sd_reference: Role
    events_group: Role
    events_reference: Role
    d_se: Role
    design: Design | Hashable
    term: Hashable
    effect_name: Hashable


ROLE_HELP = """p, t, z, f, chi2, r, d : column name, optional
    The test: a p value (which may be text such as "<.001" or "ns"), a statistic, a
    correlation or Cohen's d. One sheet may mix them, if each row fills one statistic.
    Whatever a row reports twice is checked against itself, within its rounding.
estimate, ratio : column name, optional
    The effect: a difference or coefficient, or an odds, risk or hazard ratio.
std_error : column name, optional
    The effect's standard error; for a `ratio`, on the log scale.
ci_low, ci_high, ci : column name, optional
    The effect's confidence limits: in two columns, or in one of pairs or of text
    such as "[1.1, 2.9]".
ci_level : column name or number, optional
    The level of those limits; 0.95 by default.
df, df_num : column name or number, optional
    Degrees of freedom of the error, and of the numerator of F or chi-square. `df`
    replaces a result's own. With none at all, the reference is normal.
n, n_group, n_reference : column name or number, optional
    The independent units (everyone, or pairs, or clusters), and the sizes of two
    groups. They replace a result's own.
mean_group, sd_group, mean_reference, sd_reference : column name, optional
    With the groups' sizes, these give Welch's test.
events_group, events_reference : column name, optional
    With the groups' sizes, these give the test of `proportions`.
d_se : column name or number, optional
    The standard error of Cohen's d, for a scenario in units of d.
design : {"two-sample", "paired", "one-sample"} or column name, optional
    For rows that do not show theirs. With `n` or `df` it gives `d_se`, and a t its d.
    "between" and "independent" mean the first, and "within" the second.
term : column name, optional
    What each row is called. For a result that is no table, the text itself.
effect_name : column name or text, optional
    What the estimate is, such as "hazard ratio"."""

# How each role's cells are typed, and the values that it can have.
_NUMBERS: dict[str, tuple[CellKind, Range]] = {
    "p": ("p", "p"),
    "r": ("estimate", "r"),
    "ratio": ("estimate", "positive"),
    "df": ("count", "df"),
    "d_se": ("test", "positive"),
    "ci_level": ("estimate", "p"),
    **dict.fromkeys(["t", "z"], ("test", "any")),
    **dict.fromkeys(["ci_low", "ci_high"], ("estimate", "any")),
    **dict.fromkeys(
        ["d", "estimate", "mean_group", "mean_reference"], ("estimate", "finite")
    ),
    **dict.fromkeys(
        ["f", "chi2", "std_error", "sd_group", "sd_reference"], ("test", "not negative")
    ),
    **dict.fromkeys(["df_num", "n", "n_group", "n_reference"], ("count", "positive")),
    **dict.fromkeys(["events_group", "events_reference"], ("count", "not negative")),
}
_DESIGNS = {
    **dict.fromkeys([TWO_SAMPLE, "independent", "unpaired", "between"], TWO_SAMPLE),
    **dict.fromkeys([PAIRED, "within", "dependent"], PAIRED),
    ONE_SAMPLE: ONE_SAMPLE,
}
_TESTS = {"p", "t", "z", "f", "chi2", "r", "d", "std_error", "sd_group", "events_group"}
# A column with more impossible values than this has been given the wrong role.
_MOST_IMPOSSIBLE = 0.1


class Sheet:
    """A result with the roles that were named for it. It need not be a table.

    `problem` gathers why rows cannot be used, as their columns are read. `tails` is
    each row's alternative, or "". `floats` is the roles read so far from numbers, which
    have lost their last zeros, and not from text. `starred` marks the estimates that
    were typed with stars.
    """

    def __init__(self, result: object, roles: Mapping[str, Any]) -> None:
        self.table = result if isinstance(result, pd.DataFrame) else None
        self.roles = roles
        self.problem = self.tails = select_text()
        # With one test and no limits nothing is compared, so no digits need be found.
        self.exact = (
            len(_TESTS & roles.keys()) < 2 and not {"ci", "ci_low"} & roles.keys()
        )
        self.floats: set[str] = set()
        self.starred = np.array(False)
        self._read: dict[str, Printed] = {}

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def printed(self, role: str) -> Printed:
        """Return a role's numbers with their rounding; missing if it was not named."""
        if role in self.roles and role not in self._read:
            name = f"{role}={shown(self.roles[role])}"
            kind, allowed = _NUMBERS[role]
            cells = self.cells(role)
            if pd.api.types.is_numeric_dtype(cells):
                self.floats.add(role)
            elif role == "estimate":
                self.starred = np.array(["*" in x for x in texts(cells).flat], bool)
            found = typed_numbers(cells, name, kind, exact=self.exact)
            self._read[role] = self._possible(found, role, name, allowed)
        return self._read.get(role, MISSING)

    def values(self, role: str) -> Floats:
        """Return a role's numbers; NaN if it was not named."""
        return self.printed(role).value

    def size(self) -> Floats:
        """Return n, or else the sum of two independent groups' sizes."""
        first, second = self.values("n_group"), self.values("n_reference")
        total = np.where(
            is_one_group(self.design()), np.minimum(first, second), first + second
        )
        return fill(self.values("n"), total)

    def effect_name(self) -> Array:
        """Return what each row's estimate is called, or ""."""
        names = texts([standard_name(x) for x in self.words("effect_name").flat])
        # A column called "tau" or "rho" says which correlation it holds.
        if (kind := standard_name(str(self.roles.get("r")))) in RANK_CORRELATIONS:
            return first_text(names, select_text((known(self.values("r")), kind)))
        return names

    def match_series(self, e: Effects) -> None:
        """Put the values of any role that is a Series in the order of the rows."""
        self.roles = {role: in_row_order(x, role, e) for role, x in self.roles.items()}
        self._read.clear()

    def cells(self, role: str) -> Any:
        """Return the column that a role names, or the constant that it is."""
        given = self.roles[role]
        if self.table is None or isinstance(given, float | np.floating):
            return given
        if isinstance(given, int | np.integer):
            if given not in self.table.columns:
                return given
            if role in ("df", "df_num", "n", "d_se", "n_group", "n_reference"):
                raise ValueError(
                    f"{role}={given} could be a number or the column labelled {given}. "
                    f"Write {role}={float(given)} for the number, or rename the column."
                )
        return column(self.table, given, role)

    def words(self, role: str) -> Array:
        """Return the text of the column that a role names, or the text that it is."""
        given = self.roles.get(role, "")
        if self.table is None or role not in self:
            return texts(given)
        # "OR" can be both what an estimate is called and the column of its numbers.
        has_other_role = role == "effect_name" and given in (
            self.roles.get("ratio"),
            self.roles.get("estimate"),
            self.roles.get("r"),
            self.roles.get("d"),
        )
        named = role == "term" or (given in self.table.columns and not has_other_role)
        return texts(self.cells(role) if named else given)

    def design(self) -> Array:
        """Return each row's design, or "" where none was given."""
        given = self.roles.get("design", "")
        words = (
            texts(given)
            if isinstance(given, str) and given in _DESIGNS
            else self.words("design")
        )
        spelt = {
            word: re.sub(r"[\s_-]+", "-", word.strip().lower())
            for word in set(words.flat)
        }
        spelt = {
            word: re.sub("-(subjects?|groups?)$|(?<=sample)s$", "", x)
            for word, x in spelt.items()
        }
        return select_text(
            *(
                (words == word, _DESIGNS[check_choice("design", x, _DESIGNS)])
                for word, x in spelt.items()
                if x
            )
        )

    def implied_design(self) -> Array:
        """Return each row's design, which is two-sample if it has two groups' sizes."""
        two_groups = known(self.values("n_group") + self.values("n_reference"))
        return first_text(self.design(), select_text((two_groups, TWO_SAMPLE)))

    def _possible(
        self, found: Printed, role: str, name: str, allowed: Range
    ) -> Printed:
        """Blank the rows whose value is impossible, or raise if the column is wrong."""
        wrong = outside(found.value, allowed)
        if not wrong.any():
            return found
        # An empty cell of a pipeline really has a size of 0, and df below it.
        empty = wrong & ((found.value == 0) | (role == "df"))
        count = np.count_nonzero(known(found.value))
        if wrong.sum() == count or (wrong & ~empty).sum() > _MOST_IMPOSSIBLE * count:
            at = int(np.argmax(wrong))
            row = (
                ""
                if self.table is None or not wrong.ndim
                else f" in row {shown(self.table.index[at])}"
            )
            mend = " Give logs of ratios as estimate=." if role == "ratio" else ""
            raise ValueError(
                f"{name} must be "
                f"{describe(allowed)}, got "
                f"{shown(found.value.flat[at])}{row}. Correct that value, or make it "
                f"NaN to leave it out.{mend}"
            )
        reason = f"{name} must be {describe(allowed)}"
        self.problem = first_text(self.problem, select_text((wrong, reason)))
        return found.where(~wrong)
