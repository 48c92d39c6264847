"""Choose a result's estimate, with the error and the limits that are its own."""

import itertools
import math
import re
from dataclasses import dataclass, field

from prep_adapters.adapters.text.clauses import Clause
from prep_adapters.adapters.text.names import name_of
from prep_adapters.adapters.text.notation import UNIT, printed, value

_NOT_CONFIDENCE = re.compile(r"\brange|IQR|inter-?quartile|credib")
_MAY_BE_EXPONENTIATED = re.compile(
    r"exponentiat|back-?transform|multiplicative|relative (?:diff|change|effect)",
    re.IGNORECASE,
)
# Such numbers may come between an estimate and its limits.
_ABOUT_AN_ESTIMATE = re.compile(r"(?:SD|[kK])\b")
# The unit with which a clause ends, or that follows it.
_OWN_UNIT = re.compile(rf"\d({UNIT})(?:{UNIT})? ?(?:[,;()\[\]]|\.?$)")
_PERCENT = re.compile(r"%|pp$|per ?cent")
_MULTIPLE = re.compile(r"%|thousand|[mb]illion")
# Past this, an error was more likely printed without its estimate's "%" or "million".
_LARGEST_Z = 20


@dataclass
class Estimate:
    """An effect's cells, their clauses, and whether its sign is in doubt."""

    role: str
    effect_name: str
    cells: dict[str, str]
    unsigned: bool
    clauses: list[Clause] = field(default_factory=list)

    @property
    def has_precision(self) -> bool:
        """Whether it has a standard error or limits."""
        return "std_error" in self.cells or "ci_low" in self.cells

    @property
    def is_named_after_a_ratio(self) -> bool:
        """Whether it is a change in a ratio, or its log: "the difference in HR"."""
        return self.role != "ratio" and name_of(self.clauses[0].label).role == "ratio"

    @property
    def is_named_in_full(self) -> bool:
        """Whether it is surely an estimate, as a bare "b = 0.5" is not."""
        return self.has_precision or len(self.clauses[0].label) > 3


def choose_estimate(sentence: str, members: list[Clause]) -> Estimate | None:
    """Return the first estimate with a standard error or limits, or else the first."""
    found: list[Estimate] = []
    owner = None  # limits belong to the last quantity named, which may be a mean
    for previous, clause in zip([None, *members], members, strict=False):
        if clause.name:
            owner = Estimate(
                clause.name.role,
                clause.name.effect_name,
                dict(clause.cells),
                clause.unsigned,
                [clause],
            )
            found.append(owner)
        elif clause.kind in ("other", "other test"):
            owner = owner if _ABOUT_AN_ESTIMATE.match(sentence, clause.start) else None
        elif owner and clause.kind == "error":
            if _in_same_units(sentence, owner, clause):
                _add_error(clause, owner, found)
        elif owner and clause.kind == "limits":
            if not _may_be_a_ratio(sentence, owner, clause):
                _add_limits(clause, owner, found)
            elif value(owner.cells[owner.role]) < 1:
                owner.unsigned = True
        elif owner and clause.kind == "range" and previous is owner.clauses[0]:
            nearby = sentence[max(clause.start - 150, 0) : clause.end + 20]
            other = _NOT_CONFIDENCE.search(nearby)
            if not (other or _may_be_a_ratio(sentence, owner, clause)):
                _add_limits(clause, owner, [owner])
    for estimate in found:
        # The error of a ratio, or of r, may be on its own scale or on the working one.
        if estimate.role in ("ratio", "r"):
            estimate.cells.pop("std_error", None)
    # "A difference of 2 items" is seldom an estimate; "a fall in RR, 0.8" is unclear.
    found = [
        x
        for x in found
        if x.has_precision
        or not (x.cells[x.role].isdigit() or x.is_named_after_a_ratio)
    ]
    precise = [x for x in found if x.has_precision]
    # A difference and a ratio have different tests, and a closing p is the later one's.
    kinds = {x.role if x.role == "ratio" else x.effect_name for x in precise}
    if kinds == {"difference", "ratio"} and members[-1].kind == "p":
        return precise[-1]
    return next(iter(precise or found), None)


def _unit(sentence: str, clause: Clause) -> str:
    """Return the unit of a clause's number, with "%" for any kind of percentage."""
    digits = (at for at in range(clause.start, clause.end) if sentence[at].isdigit())
    found = _OWN_UNIT.match(sentence, max(digits))
    unit = found[1].strip().lower() if found else ""
    return "%" if _PERCENT.match(unit) else unit


def _in_same_units(sentence: str, estimate: Estimate, error: Clause) -> bool:
    """Tell "1.2 kg (SE 0.4)" from "1.2 kg (SE 450 g)" and "12% (SE 0.05)"."""
    own, other = _unit(sentence, estimate.clauses[0]), _unit(sentence, error)
    if own == other or (own and other):
        return own[:2] == other[:2]
    if other:
        return not _MULTIPLE.match(other)
    size = abs(value(estimate.cells[estimate.role]))
    spread = value(error.cells["std_error"])
    is_plausible = size / _LARGEST_Z <= spread <= _LARGEST_Z * max(size, 1)
    return is_plausible or not _MULTIPLE.match(own)


def _add_error(error: Clause, owner: Estimate, found: list[Estimate]) -> None:
    # In "B = 1.2, beta = .3, SE = 0.4" the error is that of B.
    raw = (x for x in found if x.clauses[0].name and x.clauses[0].name.family == "b")
    owner = next(raw, owner)
    if "std_error" not in owner.cells:
        owner.cells |= error.cells
        owner.clauses.append(error)


def _add_limits(limits: Clause, owner: Estimate, found: list[Estimate]) -> None:
    """Give limits to the nearest estimate that lies between them."""
    if "ci_low" in owner.cells or limits.unsigned:
        return
    for estimate in reversed(found):
        if "ci_low" not in estimate.cells and _are_its_limits(estimate, limits):
            estimate.cells |= limits.cells
            estimate.clauses.append(limits)
            return
    # A ratio has only its own limits, so one outside them is misprinted.
    misprinted = owner.role == "ratio" and limits.kind == "limits"
    owner.unsigned |= misprinted or _lacks_a_minus(owner, limits)


def _numbers(estimate: Estimate, limits: Clause) -> tuple[float, float, float, float]:
    """Return the estimate, its limits, and how far rounding can put it off centre."""
    cells = (
        estimate.cells[estimate.role],
        limits.cells["ci_low"],
        limits.cells["ci_high"],
    )
    middle, low, high = map(value, cells)
    return middle, low, high, 2 * max(printed(cell)[1] for cell in cells)


def _are_its_limits(estimate: Estimate, limits: Clause) -> bool:
    middle, low, high, _ = _numbers(estimate, limits)
    least, most = {"ratio": (0, math.inf), "r": (-1, 1)}.get(
        estimate.role, (-math.inf, math.inf)
    )
    inside = least < low <= middle <= high < most and low < high
    return inside and not _lacks_a_minus(estimate, limits)


def _may_be_a_ratio(sentence: str, estimate: Estimate, limits: Clause) -> bool:
    """Tell whether the null could be 1, as in "the estimate was 1.2 (1.1 to 1.3)"."""
    named = estimate.clauses[0]
    cell = estimate.cells[estimate.role]
    # "The change in HR" is no ratio by its words, and its limits must bear that out.
    if estimate.is_named_after_a_ratio:
        return not is_only_linear(cell, limits.cells)
    words = sentence[named.start : named.end]
    is_vague = estimate.effect_name == "estimate" and "=" not in words
    is_hinted = estimate.role == "estimate" and _MAY_BE_EXPONENTIATED.search(
        sentence, max(named.start - 100, 0), named.end
    )
    return bool(is_vague or is_hinted) and is_midway(cell, limits.cells, logs=True)


def is_only_linear(cell: str, limits: dict[str, str]) -> bool:
    """Tell whether a number is midway between limits, and its log is not."""
    return is_midway(cell, limits) and not is_midway(cell, limits, logs=True)


def is_midway(cell: str, limits: dict[str, str], *, logs: bool = False) -> bool:
    """Tell whether a number, or its log, is midway between limits within rounding."""
    numbers = cell, limits["ci_low"], limits["ci_high"]
    middle, low, high = map(value, numbers)
    rounding = 2 * max(printed(number)[1] for number in numbers)
    if not logs:
        return low < high and abs((low + high) / 2 - middle) <= rounding
    return 0 < low < high and abs(math.sqrt(low * high) - middle) <= rounding


def _lacks_a_minus(estimate: Estimate, limits: Clause) -> bool:
    """Tell whether the estimate is midway between its limits only with other signs."""
    if estimate.role == "ratio":
        return False
    middle, low, high, rounding = _numbers(estimate, limits)

    def centred(middle: float, low: float, high: float, slack: float) -> bool:
        off_centre = abs((low + high) / 2 - middle)
        return low < high and off_centre <= rounding + slack * (high - low)

    signs = itertools.product(*({x, -x} for x in (middle, low, high)))
    return not centred(middle, low, high, 0.1) and any(
        centred(a, b, c, 0.02) for a, b, c in signs
    )
