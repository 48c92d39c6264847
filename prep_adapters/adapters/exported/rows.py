"""Have an exported table's numbers reconciled, and put its labels on the rows."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.exported.cells import Export
from prep_adapters.adapters.exported.row_names import RowNames
from prep_adapters.adapters.remarks import UNADJUSTED
from prep_adapters.adapters.roles import read_roles
from prep_adapters.adapters.sheet import Sheet
from prep_adapters.checks.rounding import (
    MISSING,
    TWO_DECIMALS,
    ZERO_P,
    Printed,
    bound_zeros,
)
from prep_adapters.core.effects import INTERCEPT, NO_RESULT, Effects
from prep_adapters.core.notes import first_text, join_notes, select_text
from prep_adapters.theory.arrays import Floats, Mask, known

LAYOUT = "a heading, a footnote or an empty row"


class _Numbers(Sheet):
    """A sheet whose numbers have been read already, each under its role."""

    def __init__(self, size: int, numbers: dict[str, Any]) -> None:
        super().__init__(pd.DataFrame(index=range(size)), {x: x for x in numbers})
        every_row = np.ones(size, bool)
        self.numbers = {
            role: (x if isinstance(x, Printed) else Printed.of(x, 0)).where(every_row)
            for role, x in numbers.items()
        }

    def printed(self, role: str) -> Printed:
        return self.numbers.get(role, MISSING)


def reconciled(size: int, alternative: Any = "two-sided", **roles: Any) -> Effects:
    """Return the rows that these numbers give, as if a user had named their roles."""
    return read_roles(_Numbers(size, roles), alternative).replace(index=None)


def zeros_as_limits(p: Printed, statistic: Printed) -> Printed:
    """Return p values as reconciling takes them, with each 0 as a limit."""
    limits = bound_zeros(p, alone=np.isnan(statistic.value))
    # If no p shows its digits, they may be as few as the statistic's.
    digit = np.fmin.reduce(np.ravel(statistic.error), initial=np.inf)
    if np.any(p.value > 0) or not 2 * ZERO_P < digit < np.inf:
        return limits
    below = Printed(*np.array([TWO_DECIMALS, -np.inf, TWO_DECIMALS]))
    return below.where((p.value == 0) & (p.high > TWO_DECIMALS), limits)


def untested(e: Effects, *cases: tuple[Mask, str]) -> Effects:
    """Mark the rows that test nothing, each case with the note that says why."""
    note = select_text(*cases)
    rows = note != ""
    return e.replace(
        tested=e.tested & ~rows,
        std_error=np.where(rows, np.nan, e.std_error),
        scale=np.where(rows, "linear", e.scale),
        effect_name=np.where(rows, "", e.effect_name),
        note=first_text(note, e.note),
    )


def with_adjusted_p(e: Effects, p: Floats) -> Effects:
    """Carry any adjusted p values along, for reports to show."""
    if not known(p).any():
        return e
    note = select_text((known(p), UNADJUSTED))
    return e.replace(
        details={**e.details, "p_adjusted": p}, note=join_notes(note, e.note)
    )


def with_row_names(e: Effects, export: Export, labels: RowNames) -> Effects:
    """Return the rows under their labels, or raise if none of them can be computed."""
    e = untested(
        e.replace(problem=first_text(export.problem, e.problem)),
        (export.layout, LAYOUT),
    )
    tested = np.broadcast_to(e.tested, export.size)
    problems = np.broadcast_to(e.problem, export.size)[tested]
    if problems.size and all(problems):
        reason = Counter(problems).most_common(1)[0][0]
        raise ValueError(f"No row of this table gets a p_rep: {reason}.")
    intercept = labels.is_intercept() & tested & (e.term_type != "")
    keys = dict(labels.keys)
    return e.replace(
        outcome=keys.pop("outcome", None),
        term=labels.term,
        term_type=select_text(
            (intercept, INTERCEPT), (export.layout, NO_RESULT), (True, e.term_type)
        ),
        effect_name=np.where(
            intercept & (e.scale == "ratio"), "baseline", e.effect_name
        ),
        df=np.where(export.layout, np.nan, e.df),
        keys=keys,
        index=labels.index,
    )
