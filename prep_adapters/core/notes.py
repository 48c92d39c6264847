"""The remarks in a table's `note` column, and the one warning that a call gives."""

from typing import Any

import numpy as np

from prep_adapters.checks.errors import warn
from prep_adapters.checks.frames import texts
from prep_adapters.theory.arrays import Array

OMNIBUS = "omnibus test"
NO_D_SE = "the scenario is in d units, and this row has no d_se"
NO_ESTIMATE = "the prior is about estimates, and this row has none"
TOO_COARSE = "the numbers are rounded too coarsely to give an interval"
WIDENED = "the data are far from normal, so the standard error is distribution-free"
DF_RECOVERED = "the df are recovered from the other numbers"
INCONSISTENT = "inconsistent: "
SHARED_DATA = "rows share data: rely on p_rep_min and p_rep_max"
MIXED_SCENARIOS = "the results were forecast under different scenarios"
# Remarks that hold only for the size at which `plan` or `compare` left a row.
UNREACHABLE = "no sample size reaches the target"
TOO_SMALL = "a z test is unreliable at so small a size: run more than this"
UNCOUNTED = "n is unknown, so the size is only a ratio: pass n= to tidy"
UNSCORED = "not compared: both results need a sign, and a standard error or n"
ABOUT_SIZE = (UNREACHABLE, TOO_SMALL, UNCOUNTED, UNSCORED)


def select_text(*cases: tuple[Any, Any]) -> Array:
    """Return, for each row, the text of the first (mask, text) that holds, or ""."""
    reasons = np.array("", object)
    for mask, text in reversed(cases):
        if mask is True or (count := np.count_nonzero(mask)) == np.size(mask) > 0:
            reasons = np.asarray(text, object)
        elif count:
            reasons = np.where(mask, np.asarray(text, object), reasons)
    return reasons


def first_text(*candidates: Any) -> Array:
    """Return, for each row, the first text that is not empty."""
    arrays = (np.asarray(text, object) for text in candidates)
    return select_text(*((text.astype(bool), text) for text in arrays))


def join_notes(*notes: Any) -> Array:
    """Join notes row by row, skipping the empty ones."""
    joined = np.array("", object)
    for note in notes:
        added = np.asarray(note, object)
        if not np.count_nonzero(joined):
            joined = added
        elif np.count_nonzero(added):
            gap = select_text((joined.astype(bool) & added.astype(bool), "; "))
            joined = np.asarray(np.add(np.add(joined, gap), added), object)
    return joined


def without(notes: Array, *remarks: str) -> Array:
    """Return notes without the parts that begin with one of these remarks."""
    kept = {
        note: "; ".join(
            part for part in note.split("; ") if not part.startswith(remarks)
        )
        for note in set(notes.flat)
    }
    if all(note == shorter for note, shorter in kept.items()):
        return notes
    return texts([kept[note] for note in notes.flat])


def report_rows(
    size: int, problem: Any, doubt: Any = "", *, single: bool = False
) -> None:
    """Warn once about the rows that failed or are in doubt.

    If a `single` comparison was asked for, its failure is an error.
    """
    sentences = []
    for reasons, state in (
        (problem, "could not be computed and are NaN"),
        (doubt, "need a second look"),
    ):
        if size and np.count_nonzero(reasons):
            every = np.broadcast_to(np.asarray(reasons, object), size)
            found = every[every.astype(bool)]
            if single and reasons is problem:
                raise ValueError(f"This cannot be computed: {found[0]}.")
            sentences.append(
                f"{len(found)} of {size} rows {state} (first: {found[0]})."
            )
    if sentences:
        warn(" ".join([*sentences, "The note column gives each reason."]))
