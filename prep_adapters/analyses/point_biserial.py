"""Treat Pearson's r with a two-valued column as the comparison of two groups."""

import numpy as np

from prep_adapters.analyses.moments import Moments
from prep_adapters.analyses.pearson import ColumnPairs, Correlated
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import select_text
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import NAN, Array, Floats, Ints, Mask, fill, known

# Most columns show a third value among this many.
_HEAD = 16


def with_groups(rows: Effects, pairs: ColumnPairs, found: Correlated) -> Effects:
    """Record the two groups' sizes, on which d depends. Those of `x` come first."""
    n_group = fill(
        _count_high(pairs.x, pairs.x_places, found.x),
        _count_high(pairs.y, pairs.y_places, found.y),
    )
    if not (two := known(n_group)).any():
        return rows
    return rows.replace(
        design=select_text((two.ravel(), designs.TWO_SAMPLE), (True, rows.design)),
        details={
            "n_group": n_group.ravel(),
            "n_reference": (found.n - n_group).ravel(),
        },
    )


@np.errstate(all="ignore")
def _count_high(values: Array, places: Ints, side: Moments) -> Floats:
    """Count the higher of a column's two values by (cell, pair); NaN if it has more."""
    candidates = np.flatnonzero(_at_most_two(values[:, :_HEAD])).tolist()
    columns = [column for column in candidates if _at_most_two(values[column])]
    if not columns:
        return NAN
    levels = np.full((2, len(values)), np.nan)
    for column in columns:
        levels[:, column] = (
            np.fmin.reduce(values[column]),
            np.fmax.reduce(values[column]),
        )
    low, high = levels[:, places]
    share = (side.origin - low + side.shift) / (high - low)
    return np.asarray(np.round(side.n * share))


def _at_most_two(values: Array) -> Mask:
    """Mark the rows in which no value lies between the least and the greatest."""
    low = np.fmin.reduce(values, axis=-1, keepdims=True)
    high = np.fmax.reduce(values, axis=-1, keepdims=True)
    return np.asarray(~((values > low) & (values < high)).any(axis=-1))
