"""Read data that has one row per group: means with SDs, or counts of events."""

from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.analyses.arguments import check_distinct
from prep_adapters.analyses.engines.remote import Remote
from prep_adapters.analyses.layout import Layout
from prep_adapters.analyses.moments import Moments
from prep_adapters.checks.errors import shown
from prep_adapters.checks.frames import Names, column, names
from prep_adapters.checks.numbers import numbers
from prep_adapters.checks.typed import typed_numbers
from prep_adapters.core.notes import select_text
from prep_adapters.theory.arrays import EPSILON, Array, Floats, fill, known


@dataclass(frozen=True)
class Summaries:
    """The columns that the user named for each group's mean, spread and size."""

    mean: Hashable
    sd: Hashable
    variance: Hashable
    n: Hashable

    @property
    def given(self) -> bool:
        """Whether any was named."""
        return any(name is not None for name in vars(self).values())

    def read(
        self, data: Any, group: Hashable, by: Names
    ) -> tuple[Layout, Moments, Array | None]:
        """Return the layout, the moments, and why any group's cannot be used."""
        roles = {role: name for role, name in vars(self).items() if name is not None}
        if list(roles) not in (["mean", "sd", "n"], ["mean", "variance", "n"]):
            raise TypeError(
                "Summaries need mean=, n= and one of sd= and variance=, got "
                f"{', '.join(f'{role}=' for role in roles)}."
            )
        check_distinct([], by, group=group, **roles)
        columns = {name: role for role, name in roles.items() if role != "n"}
        layout, found = _read_rows(data, group, by, columns, self.n, [self.mean])
        mean, spread, n = found
        spread = np.where(n == 1, fill(spread, 0), spread)  # one value has no SD
        problem = select_text(
            _check_sizes(n, described=known(mean)),
            ((n > 0) & np.isnan(mean + spread), "a group's mean or spread is missing"),
            (spread < 0, "a group's SD or variance is negative"),
        )
        usable = (n > 0) & ~problem.astype(bool)
        n, mean, spread = (np.where(usable, x, 0.0) for x in (n, mean, spread))
        sd = spread if self.variance is None else np.sqrt(spread)
        # A spread no larger than the mean's own rounding is no spread.
        sd[sd <= EPSILON * np.abs(mean)] = 0
        moments = Moments(n, mean, np.zeros_like(mean), sd)
        return (
            layout,
            moments.map(lambda values: layout.placed(values[None])),
            _by_group(problem, layout),
        )


def read_counts(
    data: Any, group: Hashable, by: Names, events: Names, n: Hashable
) -> tuple[Layout, Floats, Floats, Array | None]:
    """Return the layout, the events, the sizes, and why any group's cannot be used."""
    outcomes = names(events, "events")
    if not outcomes or n is None:
        raise TypeError(
            "Counts need both events= and n=, as in events='clicks', n='views'."
        )
    check_distinct(outcomes, by, group=group, n=n)
    columns = dict.fromkeys(outcomes, "events")
    layout, found = _read_rows(data, group, by, columns, n, outcomes)
    counts, sizes = found[:-1], found[-1]
    problem = select_text(
        _check_sizes(sizes, described=known(counts)),
        ((sizes > 0) & np.isnan(counts), "a group's count of events is missing"),
        ((counts < 0) | (counts % 1 > 0), "events must be whole numbers, not rates"),
        (counts > sizes, "a group has more events than its n"),
    )
    usable = np.broadcast_to((sizes > 0) & ~problem.astype(bool), counts.shape)
    return (
        layout,
        layout.placed(np.where(usable, counts, 0.0)),
        layout.placed(np.where(usable, sizes, 0.0)),
        _by_group(problem, layout),
    )


def _read_rows(
    data: Any,
    group: Hashable,
    by: Names,
    columns: dict[Hashable, str],
    n: Hashable,
    outcomes: list[Hashable],
) -> tuple[Layout, Floats]:
    """Return the layout, and the `columns` followed by the groups' sizes."""
    in_pandas = isinstance(data, pd.DataFrame)
    is_number = isinstance(n, Real) and not isinstance(n, bool)
    # Only pandas can have a number as the name of a column.
    one_size = is_number and not (in_pandas and n in data.columns)
    if not one_size:
        columns = {**columns, n: "n"}
    if not in_pandas:
        data = Remote(data, group, by, columns).to_pandas()
    found = [_read_column(data, name, role) for name, role in columns.items()]
    if one_size:
        found.append(np.full(len(data), numbers(n, "n", "positive")))
    # The rows are summaries, so how many there are says nothing about the labels.
    layout = Layout.of(data, group, outcomes, by, np.inf if len(data) else 0)
    if (row := layout.first_repeat()) is not None:
        keys = names(by, "by") + ([] if group is None else [group])
        labels = [f"{key} = {shown(data[key].iloc[row])}" for key in keys]
        raise ValueError(
            f"There is more than one row for {', '.join(labels) or 'the sample'}, and "
            "each group must have one. Add the column that tells them apart to by=, or "
            "aggregate them first."
        )
    return layout, np.array(found)


def _read_column(data: pd.DataFrame, name: Hashable, role: str) -> Floats:
    values = column(data, name, role)
    label = f"{role}={shown(name)}"
    try:
        found = numbers(values, label)
    except ValueError:
        if role not in ("events", "n"):
            raise
        # This is far slower, but reads "1,288": a count has no decimals to mark.
        found = typed_numbers(values, label, "count").value
    return numbers(found, label, "finite")


def _by_group(problem: Array, layout: Layout) -> Array | None:
    """Return the rows' problems by (cell, outcome, group), or None if none has one."""
    if not np.count_nonzero(problem):
        return None
    shape = len(layout.outcomes), len(layout.cells.codes)
    return layout.placed(np.broadcast_to(problem, shape), "")


def _check_sizes(n: Floats, described: Array) -> tuple[Array, str]:
    """Return the groups whose size cannot be right, and the reason."""
    wrong = (n < 0) | (n % 1 > 0) | (np.isnan(n) & described)
    return wrong, "a group's n is missing, or is not a whole number of observations"
