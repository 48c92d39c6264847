"""Find each labelled number in a sentence, such as "t(28) = 2.1" or "p < .05"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from prep_adapters.adapters.text import patterns
from prep_adapters.adapters.text.names import Name, describes, is_homonym, name_at
from prep_adapters.adapters.text.notation import (
    COUNT,
    LOST,
    as_amount,
    as_cell,
    is_possible,
)


@dataclass
class Clause:
    """A labelled number, and where it stands in its sentence.

    Attributes
    ----------
    kind : str
        "p", "adjusted p", "statistic", "other test" (such as U), "df", "n", "effect",
        "error", "limits", "range" (limits with no label), or "other" for a number that
        is not used.
    label : str
        As printed, but for a statistic, which has its role here.
    cells : dict
        The numbers as printed, by role.
    name : Name, optional
        For an effect, which kind it is.
    unsigned : bool
        Whether a minus sign may be missing.
    more : list of Clause
        The further members of a list, as in "p = .01, .02 and .03".
    """

    kind: str
    start: int
    end: int
    label: str = ""
    cells: dict[str, str] = field(default_factory=dict)
    name: Name | None = None
    unsigned: bool = False
    more: list["Clause"] = field(default_factory=list)


# The kinds of clause that say how precise the number before them is.
PRECISION = ("limits", "range", "error")

# What may stand in a statistic's brackets, once "df =" and ", N = 50" are taken out.
_TWO_DF = re.compile(rf"(\d{{1,4}}(?:\.\d{{1,6}})?) ?(?:[,;:/]|and) ?({patterns.DF})")
# Some authors give t a numerator df.
_ONE_DF = re.compile(rf"({patterns.DF})|1, ?({patterns.DF})")
_DF_AND_SIZE = re.compile(rf"(\d{{1,5}}(?:\.\d{{1,6}})?)(?:, ?{COUNT})?")
_SIZE_IN_DF = re.compile(rf"[,;] ?[nN] ?= ?({COUNT})$")
_DF_WORDS = re.compile(rf" ?{patterns.DF_LABEL}(?:[12](?= ?=))? ?=? ?")

# A number that goes on into a formula, or has a unit that no statistic has.
_NO_STATISTIC = re.compile(
    r" ?(?:[/=%°+]|\* ?\w|\. \d{1,4},)| (?:- [a-z]\b|\d{1,3}(?![\d.%]| ?[%d])"
    r"|(?:[mnµμ]?[sm]|sec|min|h|hr|days?|weeks?|years?|[kMG]?Pa|bar|atm|[mk]?W|Hz"
    r"|[mkµμ]g|g(?! ?[=(])|[mµμ](?:M|mol)|pp[mb]|[mc]m|mmHg)\b)"
)
# The rest of a range, or of a number that a space or a page's number has cut in two.
_RANGE_GOES_ON = re.compile(r"(?:-| to )-?\d{0,9}\.?\d(?!\d? ?% ?C)")
_DIGITS_GO_ON = re.compile(r" (?:\d{0,9}\.\d|\d{3}\b)")
_LOGARITHM = re.compile(r"(?i:log|\blg|\bln)(?: ?_?\{?(?:10|2)\}?)?[ (]{1,2}$")
_PAIR = re.compile(patterns.PAIR)
# As in "p = .01, Holm-adjusted p = .04".
_SECOND_P = re.compile(rf"\d[,;] (?:{patterns.ADJUSTMENT}[- ]){{1,2}}$")
FOLD = re.compile(r"[)\]]?[- ]?(?:fold|times)\b")
_NO_RATIO = re.compile(r" ?(?:bpm|beats|breaths|ms\b|/|:\d)")


def find_clauses(sentence: str) -> Iterator[Clause]:
    """Yield the clauses of a folded sentence, in order."""
    for found in _ANY_CLAUSE.finditer(sentence):
        pattern, read = _READERS[int(str(found.lastgroup).removeprefix("kind"))]
        match = pattern.match(sentence, found.start())
        assert match is not None
        yield read(match) or _other(match)


def _cell(match: re.Match[str]) -> str:
    """Return the number, after its "<" or ">"."""
    relation = match["relation"] or ""
    limit = "<" if "<" in relation else ">" if ">" in relation else ""
    return limit + as_cell(match["number"])


def _is_cut_short(match: re.Match[str]) -> bool:
    """Tell whether the `number` is only the first part of what was printed."""
    sentence, end = match.string, match.end("number")
    if _RANGE_GOES_ON.match(sentence, end):
        return True
    return "." not in match["number"] and bool(_DIGITS_GO_ON.match(sentence, end))


def _is_no_statistic(match: re.Match[str]) -> bool:
    return _is_cut_short(match) or bool(_NO_STATISTIC.match(match.string, match.end()))


def _with_more(clause: Clause, match: re.Match[str], role: str) -> Clause:
    """Add the rest of the list that a number opens. An inequality holds for all."""
    if not match["more"] or LOST in match[0]:
        return clause
    limit = clause.cells[role][0] if clause.cells[role][0] in "<>" else ""
    cells = [as_cell(number) for number in re.split(",? and |, ", match["more"])[1:]]
    if not all(is_possible(role, cell) for cell in cells):
        return clause
    more = [replace(clause, cells=clause.cells | {role: limit + x}) for x in cells]
    return replace(clause, more=more)


def _other(match: re.Match[str]) -> Clause:
    return Clause("other", *match.span(), match.groupdict().get("label") or "")


def _other_test(match: re.Match[str]) -> Clause | None:
    cell = as_cell(match["number"])
    if LOST in match[0] or not is_possible("shown", cell):
        return None
    if _is_no_statistic(match):
        return None
    return Clause("other test", *match.span(), match["label"], {"shown": cell})


def _p(match: re.Match[str]) -> Clause | None:
    if match["ns"]:
        return _not_significant(match)
    cell = _cell(match)
    if words := match["worded"]:
        cell = (">" if re.search("greater|larger|above", words) else "<") + cell
    if match["up_to"]:
        cell = cell if cell[0] == ">" else "<" + match["up_to"]
    elif _is_no_statistic(match):
        return None
    before = match.string[max(match.start() - 25, 0) : match.start()]
    if (
        not is_possible("p", cell)
        or LOST in match["number"]
        or _LOGARITHM.search(before)
    ):
        return None
    label = match["label"]
    adjusted = label[0] in "qF" or re.search(
        rf"(?<![a-z]{{2}}){patterns.ADJUSTMENT}", label[1:]
    )
    adjusted = adjusted or _SECOND_P.search(before)
    kind = "adjusted p" if adjusted and "un" not in label.lower() else "p"
    return _with_more(Clause(kind, *match.span(), label, {"p": cell}), match, "p")


def _not_significant(match: re.Match[str]) -> Clause:
    return Clause("p", *match.span(), match.groupdict().get("label", ""), {"p": "ns"})


def _statistic(match: re.Match[str]) -> Clause | None:
    symbol, cell = match["label"].strip("|Δ").lower(), _cell(match)
    role = symbol if symbol in ("t", "z", "f") else "chi2"
    if not is_possible(role, cell) or match["bracketed"] == "0":
        return None
    # "t1" and "t2" may have 1 and 2 df, or be the tests by subjects and by items.
    if _is_no_statistic(match) or (role == "t" and match["subscript"] in ("1", "2")):
        return None
    cells = {role: cell} | read_df(match["bracketed"] or match["subscript"] or "", role)
    if role == "t" and match["subscript"] and "df" not in cells:
        return None
    unsigned = LOST in match["number"] or "|" in match[0] or cell[0] in "<>"
    clause = Clause("statistic", *match.span(), role, cells)
    clause.unsigned = unsigned and role in ("t", "z")
    return _with_more(clause, match, role)


def read_df(text: str, role: str) -> dict[str, str]:
    """Return the df (and any N) that a statistic has in text such as "2, 57"."""
    cells = {}
    if size := _SIZE_IN_DF.search(text := text.strip()):
        cells["n"], text = size[1], text[: size.start()]
    text = _DF_WORDS.sub("", text).strip()
    if role == "f" and (both := _TWO_DF.fullmatch(text)):
        cells |= {"df_num": both[1], "df": both[2]}
    elif role == "chi2" and (one := _DF_AND_SIZE.fullmatch(text)):
        cells["df_num"] = one[1]
    elif role in ("t", "r") and (one := _ONE_DF.fullmatch(text)):
        cells["df"] = one[1] or one[2]
    cells = {name: re.sub("[, ]", "", cell) for name, cell in cells.items()}
    return cells if all(float(cell) >= 1 for cell in cells.values()) else {}


def _df(match: re.Match[str]) -> Clause:
    return Clause("df", *match.span(), match["after"] or match["before"])


def _size(match: re.Match[str]) -> Clause | None:
    cell = re.sub("[, ]", "", match["number"])
    return Clause("n", *match.span(), "n", {"n": cell}) if int(cell) > 3 else None


def _error(match: re.Match[str]) -> Clause | None:
    cell = as_amount(match, "number")
    cells = {"std_error": cell}
    if not is_possible("std_error", cell) or _is_cut_short(match):
        return None
    return Clause("error", *match.span(), "", cells)


def _limits(match: re.Match[str]) -> Clause | None:
    cells = {"ci_low": as_amount(match, "low"), "ci_high": as_amount(match, "high")}
    if not all(is_possible(role, cell) for role, cell in cells.items()):
        return None
    groups = match.groupdict()
    if level := groups.get("level") or groups.get("level_after"):
        cells["ci_level"] = level
    kind = "range" if match.re.pattern == patterns.RANGE else "limits"
    clause = Clause(kind, *match.span(), "", cells, unsigned=LOST in match[0])
    for pair in _PAIR.finditer(groups.get("more") or ""):
        low, high = (as_cell(limit) for limit in pair.groups() if limit)
        others = cells | {"ci_low": low, "ci_high": high}
        clause.more.append(replace(clause, cells=others, more=[]))
    return clause


def _effect(match: re.Match[str]) -> Clause | None:
    sentence, label = match.string, match["spelt"] or match["symbol"]
    if describes(sentence, match.start(), label):
        return None
    # "The effect of 0.5 mg" names a dose, and "an effect size of 0.5" a hypothesis.
    if label.lower().startswith("effect") and " of" in match[0]:
        return None
    if sentence.startswith(" (tested against", match.end()) or _is_cut_short(match):
        return None
    clause = effect(name_at(sentence, match.start(), label), match, label)
    if clause is None or clause.name is None:
        return None
    if clause.name.role == "ratio" and match["spread"]:
        return None
    if clause.name.role == "r":
        clause.cells |= read_df(match["df"] or match["subscript"] or "", "r")
    if match["level"]:
        clause.cells["ci_level"] = match["level"]
    is_error = match["error"] and (match["error_named"] or match["error_after"])
    if is_error and is_possible("std_error", error := as_amount(match, "error")):
        clause.cells["std_error"] = error
    return _with_more(clause, match, clause.name.role)


def effect(name: Name, match: re.Match[str], label: str) -> Clause | None:
    """Return a match's `number` as an estimate of that name, if it can be one."""
    has_units = name.role == "estimate"
    cell = as_amount(match, "number") if has_units else as_cell(match["number"])
    if not is_possible(name.role, cell):
        return None
    if match["percent"] and not has_units:
        return None
    if is_homonym(match.string, match.start(), label, cell):
        return None
    if name.role == "ratio" and _NO_RATIO.match(match.string, match.end("number")):
        return None
    if name.role != "ratio" and FOLD.match(match.string, match.end("number")):
        return None
    unsigned = LOST in match["number"] and name.role != "ratio"
    return Clause("effect", *match.span(), label, {name.role: cell}, name, unsigned)


# Where two patterns match at one place, the earlier wins.
_READERS: list[tuple[re.Pattern[str], Callable[[re.Match[str]], Clause | None]]] = [
    (re.compile(pattern), read)
    for pattern, read in [
        (patterns.P_VALUE, _p),
        (patterns.STATISTIC, _statistic),
        (patterns.OTHER_INTERVAL, _other),
        (patterns.LIMITS, _limits),
        (patterns.NAMED_LIMITS, _limits),
        (patterns.EFFECT, _effect),
        (patterns.ERROR, _error),
        (patterns.DEGREES, _df),
        (patterns.SIZE, _size),
        (patterns.RANGE, _limits),
        (patterns.BARE_NS, _not_significant),
        (patterns.OTHER_TEST, _other_test),
        (patterns.OTHER, _other),
    ]
]
# A clause starts a word, and but for "ns" has a digit soon after, as few words do.
_START = r"(?<![\w.])(?=[^ ,;:=)])(?=\D{0,48}+\d|[pPnN])"
# One pass finds the next clause of any kind. Groups are renamed to keep them distinct.
_ANY_CLAUSE = re.compile(
    _START
    + "(?:{})".format(
        "|".join(
            f"(?P<kind{at}>"
            + re.sub(r"(\(\?P<|\(\?\()(?=\w)", rf"\1kind{at}_", pattern.pattern)
            + ")"
            for at, (pattern, _) in enumerate(_READERS)
        )
    )
)
