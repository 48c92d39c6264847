"""Match each original to its replication, and bring the two onto one scale."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import listed, shown, warn
from prep_adapters.checks.frames import Names, column_or_level, names, texts
from prep_adapters.core.effects import INTERCEPT, MODEL_TERM, Effects, end_to_end
from prep_adapters.core.grouping import key_label
from prep_adapters.core.index_labels import all_keys
from prep_adapters.core.table import Table
from prep_adapters.forecast.rescale import as_d
from prep_adapters.forecast.sharing import (
    check_same_direction,
    check_same_units,
    measures_differ,
)
from prep_adapters.theory.arrays import NAN, Ints, Mask, known, take_rows


def matched_pairs(
    original: Table, replication: Table, on: Names
) -> tuple[Effects, Effects]:
    """Return the originals, and the replication of each, in the same units."""
    first, keys = original.effects, names(on, "on")
    indexes = [_labels(table.owned.frame, keys) for table in (original, replication)]
    again = replication.effects
    lone = not keys and len(indexes[0]) == len(indexes[1]) == 1
    places = np.arange(len(indexes[0]))
    if not (lone or indexes[0].equals(indexes[1])):
        places = _positions(indexes[0], indexes[1], keys)
        again = again.take(places)
    if not keys:
        _check_labels(original, replication, places)
    size = first.z.size
    pairs = np.where(known(first.z + again.z), np.arange(size), -1)
    on_d = (
        (first.scale != again.scale)
        & first.of_scale("signed")
        & again.of_scale("signed")
    )
    on_d = on_d & known(first.estimate) & known(again.estimate)
    both, sets = _stacked(first, again), np.tile(pairs, 2)
    check_same_direction(both, sets, "compare")
    differ = measures_differ(both, sets)
    on_d = (pairs >= 0) & (on_d | np.pad(differ, (0, size - differ.size)))
    if on_d.any():
        first, again = _on_d(first, again, on_d)
        both = _stacked(first, again)
    check_same_units(both, sets, "compare")
    if np.any(
        (np.abs(first.null - again.null) > 1e-6 * first.std_error)
        & (first.scale == again.scale)
    ):
        raise ValueError(
            "An original and its replication were tested against different values. "
            "Test both against the same one."
        )
    return first, again


def _labels(frame: pd.DataFrame, keys: list[Hashable]) -> "pd.Index[Any]":
    if not keys:
        return frame.index
    keys = [key_label(frame, key, keys) for key in keys]
    labels = [
        np.broadcast_to(texts(column_or_level(frame, key, "on")), len(frame))
        for key in keys
    ]
    return pd.MultiIndex.from_arrays(labels) if len(keys) > 1 else pd.Index(labels[0])


def _positions(
    wanted: "pd.Index[Any]", among: "pd.Index[Any]", keys: list[Hashable]
) -> Ints:
    by = f"on={keys}" if keys else "index"
    if not among.is_unique or not (keys or wanted.is_unique):
        twice = wanted if among.is_unique else among
        raise ValueError(
            f"Rows are matched by {by}, and {shown(twice[twice.duplicated()][0])} "
            "occurs twice. Pass on= with the labels that tell the rows apart, or use "
            ".reset_index(drop=True) if both tables are in one order."
        )
    places = among.get_indexer(wanted)
    if (places < 0).any():
        raise KeyError(
            f"Rows are matched by {by}, and the replications lack "
            f"{listed(wanted[places < 0])}. Pass on= with the labels to match by, "
            "drop those originals, or use .reset_index(drop=True) if both tables are "
            "in one order."
        )
    return places


def _all_labels(table: Table) -> dict[Hashable, Any]:
    """Return the keys, outcome and term, and any user's column that names each row."""
    e, own = table.effects, table.owned.user_labels()
    ids = {name: x for name, x in own.items() if len(x) > 1 and x.is_unique}
    return {**ids, **all_keys(e), "outcome": e.outcome, "term": e.term}


def _check_labels(original: Table, replication: Table, places: Ints) -> None:
    """Refuse an index that pairs rows whose labels belong with other rows."""
    first = original.effects
    mine, theirs = _all_labels(original), _all_labels(replication)
    term_type = take_rows(replication.effects.term_type, places)
    shared = [name for name in mine if name in theirs]
    for name in shared:
        offered = texts(theirs[name])
        picked = take_rows(offered, places)
        one, other, _ = np.broadcast_arrays(texts(mine[name]), picked, first.z)
        differ = (one != other) & (one != "") & (other != "")
        if not differ.any():
            continue
        elsewhere = pd.Index(one).isin(offered.ravel()) | pd.Index(other).isin(one)
        intercept = (first.term_type == INTERCEPT) != (term_type == INTERCEPT)
        astray = differ & (elsewhere | intercept)
        doubtful = differ & (name == "term") & (first.term_type == MODEL_TERM)
        if not (rows := astray if astray.any() else doubtful).any():
            continue
        message = (
            f"Rows are matched by index, which pairs {name} {shown(one[rows][0])} with "
            f"{shown(other[rows][0])}. Match them by label, as in on={shared}. If that "
            f"pairing is meant, drop or rename the column {shown(name)} in one table."
        )
        if astray.any():
            raise ValueError(message)
        warn(message)


def _stacked(first: Effects, again: Effects) -> Effects:
    """Stack the labels and the estimates, keeping once what both tables share."""
    fields: dict[str, Any] = {}
    labels = ("outcome", "term", "term_type", "design", "scale", "effect_name")
    for name in (*labels, "estimate", "null_value"):
        one, other = getattr(first, name), getattr(again, name)
        same = one.size == other.size == 1 and one == other
        fields[name] = one if same else end_to_end([one, other], [first.z.size] * 2)
    details = {
        name: end_to_end(
            [e.details.get(name, NAN) for e in (first, again)], [first.z.size] * 2
        )
        for name in ("group", "reference", "d")
        if name in first.details or name in again.details
    }
    return Effects(**fields, details=details)


def _on_d(first: Effects, again: Effects, rows: Mask) -> tuple[Effects, Effects]:
    (one, obstacle), (other, other_obstacle) = as_d(first), as_d(again)
    if np.any(stuck := rows & (obstacle.astype(bool) | other_obstacle.astype(bool))):
        at = int(np.argmax(stuck))
        described = [
            " of ".join(
                filter(None, (x.flat[at % x.size] for x in (e.effect_name, e.outcome)))
            )
            for e in (first, again)
        ]
        raise ValueError(
            f"An original ({described[0]}) and its replication ({described[1]}) are "
            "on different scales or of different outcomes, and they do not both have "
            "a d. Put them on one scale with rescale ('exp' turns logs into ratios), "
            "or give design= to tidy. If they are in the same units, give them the "
            "same outcome."
        )
    return one.where(rows, first), other.where(rows, again)
