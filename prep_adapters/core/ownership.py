"""Which kind of table a frame is, and which of its columns are ours.

Users add columns, and theirs may have our names. Ours then carries the suffix "_prep".
A name is ours only where we would have written it, with values that we would write.
"""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from prep_adapters.checks.frames import (
    column,
    column_or_level,
    flags,
    holds_text,
    texts,
)
from prep_adapters.checks.numbers import numbers
from prep_adapters.core import glossary
from prep_adapters.core.format1 import KEY_NAMES_TAKEN
from prep_adapters.theory.arrays import NAN, Array, Floats, Mask
from prep_adapters.theory.designs import DESIGNS
from prep_adapters.theory.priors import looks_like_prior
from prep_adapters.theory.scales import SCALES

# "added" is a user's table with the columns of `add` on its end.
Kind: TypeAlias = Literal["tidy", "added", "joint", "other"]

SUFFIX = "_prep"
# The entry of `attrs` in which `add` notes the roles that it was given.
ROLES_ATTRIBUTE = "prep_adapters.roles"
# Each verb's columns are ours only beside these, which no user's table has by chance.
VERB_COLUMNS = {
    ("p_sig",): glossary.PREDICT,
    ("n_replication",): glossary.PLAN,
    ("rep_estimate", "same_sign"): glossary.COMPARE,
}
_MARKED = VERB_COLUMNS | {
    ("on", "q", "tau2"): [*glossary.POOL, "true_low", "true_high"],
    ("p_rep_min",): glossary.JOINT,
    ("group", "reference"): ["group", "reference"],
    ("effect_name",): ["ci_low", "ci_high"],
}
_FACTS = {*glossary.CORE, *glossary.DETAILS, *glossary.POOL}
_FACTS -= {"p_rep", "ri_level", "ri_low", "ri_high", "ci_low", "ci_high"}
# The first of these ends a table's keys.
_AFTER_KEYS = KEY_NAMES_TAKEN & {*glossary.CORE, *glossary.DETAILS, *glossary.SCENARIO}
_AFTER_KEYS -= {"level"}
# Columns of text, each with a test of the values that we write in it.
_VOCABULARY: dict[str, Callable[[set[str]], bool]] = {
    "design": lambda values: values <= set(DESIGNS),
    "level": lambda values: values == {"se"},
    "prior": lambda values: not values or any(map(looks_like_prior, values)),
    "correction": lambda values: values == {"Greenhouse-Geisser"},
}


def table_kind(frame: pd.DataFrame) -> Kind:
    """Say which of our tables a frame is, if any."""
    labels = _labels(frame)
    present = set(labels)
    if {"p_rep_min", "p_rep_max"} <= present:
        return "joint"
    tidy = {"z", "p_value", "scale"} <= present and present & {"method", "bound"}
    if tidy and _values(column(frame, "scale", "scale")) <= set(SCALES):
        return "tidy"
    if "p_rep" in present:
        following = set(map(_base, labels[labels.index("p_rep") :]))
        if following & {"ri_low", "z"} or ROLES_ATTRIBUTE in frame.attrs:
            return "added"
    return "other"


@dataclass(frozen=True)
class OurColumns:
    """A frame, with the label of each of our columns in it, and its keys."""

    frame: pd.DataFrame
    kind: Kind
    labels: dict[str, Hashable]
    keys: dict[Hashable, Any]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "OurColumns":
        """Find our columns."""
        kind, labels = table_kind(frame), _labels(frame)
        ends_keys = {"k", "p_rep"} if kind == "joint" else _AFTER_KEYS
        first = next((at for at, x in enumerate(labels) if x in ends_keys), len(labels))
        forecasts = [label for label in labels if _base(label) == "p_rep"]
        newest = max(forecasts, key=len, default="p_rep")
        if kind in ("tidy", "joint"):
            # A column may have been moved into the index.
            moved = [
                x for x in frame.index.names if x in _AFTER_KEYS and x not in labels
            ]
            found = _newest([*moved, *labels[first:]])
            if newest != "p_rep":  # `add` has put a second forecast after the first
                found = {name: found[name] for name in found if name in _FACTS}
                found |= _newest(labels[labels.index(newest) :])
        else:
            first = 0
            found = _newest(labels[labels.index(newest) :] if forecasts else [])
            allowed = {"z", "d_se", "bound", "note"} if kind == "added" else {"bound"}
            found = {k: v for k, v in found.items() if k not in _FACTS - allowed}
            found = {k: v for k, v in found.items() if v not in ("z", "d_se")}
        keys = {
            label: frame.iloc[:, at].array
            for at, label in enumerate(labels[:first])
            if not _is_saved_index(label, frame.iloc[:, at])
        }
        owned = cls(frame, kind, _beside_markers(found), keys)
        for name in [name for name in owned.labels if not owned._is_ours(name)]:
            del owned.labels[name]
        return owned

    def __contains__(self, name: str) -> bool:
        return name in self.labels

    @property
    def is_tidy(self) -> bool:
        """True for a tidy table; False for any table that `add` has extended."""
        return self.kind == "tidy" and self.labels.get("p_rep", "p_rep") == "p_rep"

    def series(self, name: str) -> "pd.Series[Any]":
        """Return one of our columns."""
        return column_or_level(self.frame, self.labels[name], name)

    def numbers(self, name: str) -> Floats:
        """Return a numeric column, or NaN if the table lacks it."""
        return numbers(self.series(name), name) if name in self else NAN

    def texts(self, name: str) -> Array:
        """Return a column of text, or "" if the table lacks it."""
        return texts(self.series(name) if name in self else "")

    def bound(self) -> Mask:
        """Mark the rows whose evidence is only a lower bound."""
        return flags(self.series("bound")) if "bound" in self else np.array(False)

    def user_labels(self) -> dict[Hashable, "pd.Series[Any]"]:
        """Return the user's columns of text, but for keys and those with a role."""
        taken = {*self.labels.values(), *self.keys, "outcome", "term"}
        taken.update(self.frame.attrs.get(ROLES_ATTRIBUTE, {}).values())
        return {
            name: values
            for name, values in self.frame.items()
            if name not in taken and holds_text(values)
        }

    def _is_ours(self, name: str) -> bool:
        if name == "d":
            return (
                pd.to_numeric(self.series(name), errors="coerce").count()
                == self.series(name).count()
            )
        if name not in _VOCABULARY:
            return True
        ours = _VOCABULARY[name](_values(self.series(name)))
        if ours and name == "level":  # one standard error catches at most 68%
            return not np.any(
                (self.texts(name) == "se") & (self.numbers("ri_level") > 0.7)
            )
        return ours


def _labels(frame: pd.DataFrame) -> list[Any]:
    """Return the column labels; in a MultiIndex, ours have only a first level."""
    if frame.columns.nlevels == 1:
        return frame.columns.tolist()
    return [x if any(x[1:]) else x[0] for x in frame.columns.tolist()]


def _base(label: Any) -> Any:
    while isinstance(label, str) and label.endswith(SUFFIX):
        label = label.removesuffix(SUFFIX)
    return label


def _newest(labels: list[Any]) -> dict[str, Hashable]:
    """Return, for each of our names, the label with the most suffixes."""
    ours = [label for label in labels if _base(label) in glossary.GLOSSARY]
    return {_base(label): label for label in sorted(ours, key=len)}


def _beside_markers(found: dict[str, Hashable]) -> dict[str, Hashable]:
    """Keep a verb's columns only if the table shows that the verb has run."""
    marked = {name for names in _MARKED.values() for name in names}
    for markers, names in _MARKED.items():
        if all(marker in found for marker in markers):
            marked.difference_update(names)
    return {name: label for name, label in found.items() if name not in marked}


def _values(values: "pd.Series[Any]") -> set[str]:
    return {str(value) for value in values.dropna().unique()} - {""}


def _is_saved_index(label: Any, values: "pd.Series[Any]") -> bool:
    """Tell whether a column is the row numbers that a file or reset_index left."""
    unnamed = re.fullmatch(r"index|level_\d+|Unnamed: \d+", str(label))
    return bool(unnamed) and values.dtype.kind in "iu"
