"""Row labels: the keys and terms that a frame's index holds."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.checks.frames import by_label, free_name, texts
from prep_adapters.core.effects import Effects
from prep_adapters.core.ownership import OurColumns


def is_text(labels: "pd.Index[Any]") -> bool:
    """Tell whether an index holds names, and not row numbers or dates."""
    if isinstance(labels, pd.CategoricalIndex):
        labels = labels.categories
    return labels.inferred_type in ("string", "mixed", "mixed-integer")


def index_keys(index: "pd.Index[Any] | None") -> dict[Hashable, Any]:
    """Return an index's levels as keys, but for a last one that only counts rows."""
    keys: dict[Hashable, Any] = {}
    for level, name in enumerate([] if index is None else index.names):
        assert index is not None
        labels = index.get_level_values(level)
        if name is not None or level < index.nlevels - 1 or is_text(labels):
            keys[free_name("source", keys, "_") if name is None else name] = (
                labels.array
            )
    return keys


def all_keys(e: Effects) -> dict[Hashable, Any]:
    """Return a table's keys: those in its index, and its leading columns."""
    in_index = index_keys(e.index)
    ours = ("outcome", "term")
    return {k: v for k, v in in_index.items() if k not in ours} | dict(e.keys)


def with_user_labels(e: Effects, owned: OurColumns) -> Effects:
    """Add as keys those of the user's columns of text that tell the rows apart."""
    if e.size < 2 or not (candidates := owned.user_labels()):
        return e
    rows = np.zeros(e.size, np.intp)  # a code for each distinct set of labels

    def split(labels: Any) -> Any:
        codes = pd.factorize(np.broadcast_to(texts(labels), e.size))[0]
        return pd.factorize(rows * e.size + codes)[0]

    for labels in (*all_keys(e).values(), e.outcome, e.term):
        rows = split(labels)
    added = {}
    for name, values in candidates.items():
        if rows.max() < e.size - 1 and (finer := split(values)).max() > rows.max():
            rows, added[name] = finer, values.array
    return e.replace(keys={**e.keys, **added})


def named_by_index(e: Effects) -> Effects:
    """Turn an index of text into `term`, and a MultiIndex into keys and `term`.

    Rows that have terms of their own keep them. Any other index is left as it is.
    """
    if e.index is None or not (e.index.nlevels > 1 or is_text(e.index)):
        return e
    keys, last = index_keys(e.index), e.index.get_level_values(-1)
    term = e.term
    if is_text(last):
        labels = texts(last)
        if not np.count_nonzero(term) or np.all(term == labels):
            term = labels
        if np.all(term == labels) or not np.count_nonzero(labels):
            keys.popitem()
    keys = {
        name: values for name, values in keys.items() if name not in ("outcome", "term")
    }
    return e.replace(term=term, keys=keys | dict(e.keys), index=pd.RangeIndex(e.size))


def in_row_order(values: Any, name: str, e: Effects) -> Any:
    """Match a Series to the rows: by a key of its index's name, or by index or term."""
    if not isinstance(values, pd.Series):
        return values
    if values.index.name in e.keys:
        choices = [e.keys[values.index.name]]
    else:
        choices = [np.arange(e.size) if e.index is None else e.index, e.term, e.outcome]
    labels = (
        x if isinstance(x, pd.Index) else pd.Index(np.broadcast_to(x, e.size))
        for x in choices
    )
    return by_label(values, name, *labels)
