"""Reduce data to moments by cell, outcome and group, whatever form it comes in."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from prep_adapters.analyses.aggregates import Summaries
from prep_adapters.analyses.arguments import check_distinct
from prep_adapters.analyses.engines.pushdown import reduce, skewness_by_key
from prep_adapters.analyses.engines.remote import Remote
from prep_adapters.analyses.layout import Layout
from prep_adapters.analyses.moments import Moments, moments, skewness
from prep_adapters.analyses.subjects import Subjects
from prep_adapters.analyses.values import read_binary, read_values
from prep_adapters.checks.errors import listed
from prep_adapters.checks.frames import Names, names
from prep_adapters.theory.arrays import Array, Floats, Mask


@dataclass(frozen=True)
class Grouped:
    """What tests of groups need to know. Its arrays run by (cell, outcome, group).

    Attributes
    ----------
    skewness : callable, optional
        Goes over the data again, for the skewness of the groups that a mask marks.
        Summaries have none.
    problem : array, optional
        Why a group's summaries cannot be used, or "".
    values : array, optional
        The observations by (outcome, row), if they are in pandas.
    """

    layout: Layout
    moments: Moments
    skewness: Callable[[Mask], Floats] | None = None
    problem: Array | None = None
    values: Array | None = None
    subjects: Subjects | None = None


def read_groups(
    data: Any,
    group: Hashable,
    value: Names,
    by: Names,
    *,
    subject: Hashable = None,
    summaries: Summaries | None = None,
    binary: bool = False,
) -> Grouped:
    """Read observations, which must be 0 or 1 if `binary`, or else `summaries`."""
    if summaries is not None and summaries.given:
        if value is not None or subject is not None:
            raise TypeError(
                "value= and subject= are for observations, and mean=, sd=, variance= "
                "and n= for summaries of independent groups. Give one or the other."
            )
        layout, found, problem = summaries.read(data, group, by)
        return Grouped(layout, found, problem=problem)
    outcomes = names(value, "value")
    if not outcomes:
        raise TypeError("Name the column of values, as in value='score'.")
    check_distinct(outcomes, by, group=group, subject=subject)
    if subject is not None and group is None:
        raise TypeError("subject= needs a column of groups, group=.")
    if not isinstance(data, pd.DataFrame):
        remote = Remote(data, group, by, dict.fromkeys(outcomes, "value"))
        if subject is not None:
            raise TypeError(
                f"subject= cannot be pushed down to a {type(data).__name__}. Take each "
                "subject's difference there and test it with ttest(value=...), or "
                "convert the columns to pandas."
            )
        if (data := remote.if_small()) is None:
            return _from_engine(remote, group, outcomes, by, binary=binary)
    values = (
        read_binary(data, outcomes) if binary else read_values(data, outcomes, group)
    )
    layout = Layout.of(data, group, outcomes, by, len(data))
    subjects = None if subject is None else Subjects(data, subject, layout)
    return from_values(values, layout, subjects)


def from_values(
    values: Array, layout: Layout, subjects: Subjects | None = None
) -> Grouped:
    """Reduce observations that are in memory, by (outcome, row)."""
    bins = layout.bins()
    found = moments(values, bins, layout.n_bins, layout.outcomes)

    def second_pass(needed: Mask) -> Floats:
        return layout.by_cell(skewness(values, bins, found, layout.by_bin(needed)))

    by_cell = found.map(layout.by_cell)
    return Grouped(layout, by_cell, second_pass, values=values, subjects=subjects)


def _from_engine(
    remote: Remote,
    group: Hashable,
    outcomes: list[Hashable],
    by: Names,
    *,
    binary: bool,
) -> Grouped:
    """Reduce observations in another engine, which returns a row for each key."""
    reduced = reduce(remote, binary=binary)
    layout = Layout.of(reduced.keys, group, outcomes, by, reduced.observations)
    if (row := layout.first_repeat()) is not None:
        raise ValueError(
            "The engine tells apart labels that pandas cannot, such as "
            f"{listed(reduced.keys.iloc[row])}. Round them, or cast them to text."
        )
    bins = layout.bins()

    def second_pass(needed: Mask) -> Floats:
        by_key = layout.by_bin(needed)[:, bins] & (bins >= 0)
        return layout.placed(skewness_by_key(remote, reduced, by_key))

    return Grouped(layout, reduced.moments.map(layout.placed), second_pass)
