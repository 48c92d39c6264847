"""Which cell and group each row of data is in, and which comparisons are made."""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from prep_adapters.analyses.values import SWAPPED, outcome_texts
from prep_adapters.checks.errors import listed, shown
from prep_adapters.checks.frames import Names
from prep_adapters.checks.limits import (
    ID_HINT,
    MAX_GROUP_CELLS,
    MAX_PAIRWISE_GROUPS,
    MAX_ROWS,
    check_limit,
)
from prep_adapters.core.codes import cross
from prep_adapters.core.effects import Effects
from prep_adapters.core.grouping import Cells
from prep_adapters.core.labels import Labels
from prep_adapters.theory.arrays import Array, Ints


class Pairs(NamedTuple):
    """The codes of each comparison's group, and of the reference subtracted from it."""

    group: Ints
    reference: Ints


@dataclass(frozen=True)
class Layout:
    """Cells, outcomes and groups. A one-sample analysis has no groups."""

    cells: Cells
    outcomes: list[Hashable]
    groups: Labels | None

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        group: Hashable,
        outcomes: list[Hashable],
        by: Names,
        observations: float,
    ) -> "Layout":
        """Read the labels in `frame`, whose rows stand for so many `observations`."""
        groups = None if group is None else Labels.of(frame, group, "group")
        layout = cls(read_cells(frame, by, observations), outcomes, groups)
        if groups is not None and layout.n_groups < 2:
            raise ValueError(
                f"group={shown(group)} has {layout.n_groups} group(s) "
                f"({listed(groups.levels)}), so there is nothing to compare. To test a "
                "mean against a value, leave group out and pass popmean= to ttest."
            )
        if layout.n_groups == observations > 3:
            raise ValueError(
                f"Each of the {layout.n_groups:,} groups in group={shown(group)} has "
                f"one row. {ID_HINT} {SWAPPED}"
            )
        check_limit(layout.n_cells * len(outcomes), MAX_ROWS, "result rows")
        check_limit(
            layout.n_bins * len(outcomes), MAX_GROUP_CELLS, "groups over all cells"
        )
        return layout

    @property
    def n_cells(self) -> int:
        """The number of cells. A cell is one combination of the `by` labels."""
        return self.cells.size

    @property
    def n_groups(self) -> int:
        """The number of groups."""
        return 1 if self.groups is None else len(self.groups.levels)

    @property
    def n_bins(self) -> int:
        """The number of bins. A bin is one group within one cell."""
        return self.n_cells * self.n_groups

    def bins(self) -> Array:
        """Return each row's bin, or -1 if it lacks a label."""
        if self.groups is None:
            return self.cells.codes
        if not self.cells.keys:
            return self.groups.codes
        return cross(self.cells.codes, self.n_cells, self.groups.codes, self.n_groups)

    def by_cell(self, by_bin: Array) -> Array:
        """Rearrange values from (outcome, bin) to (cell, outcome, group)."""
        return by_bin.reshape(-1, self.n_cells, self.n_groups).swapaxes(0, 1)

    def by_bin(self, by_cell: Array) -> Array:
        """Rearrange values from (cell, outcome, group) to (outcome, bin)."""
        return by_cell.swapaxes(0, 1).reshape(-1, self.n_bins)

    def first_repeat(self) -> int | None:
        """Return a row that shares its bin with another, if there is one."""
        bins = self.bins()
        repeated = np.bincount(bins[bins >= 0], minlength=1) > 1
        return int(np.argmax(bins == repeated.argmax())) if repeated.any() else None

    def placed(self, by_row: Array, absent: object = 0) -> Array:
        """Rearrange values by (outcome, row), where each row is a whole group's."""
        # The extra last place takes the rows in the bin -1.
        by_bin = np.full((len(by_row), self.n_bins + 1), absent, by_row.dtype)
        by_bin[:, self.bins()] = by_row
        return self.by_cell(by_bin[:, :-1])

    def pairs(self, reference: object) -> Pairs:
        """Return every pair of groups, or each group against `reference`."""
        assert self.groups is not None
        if reference is None:
            check_limit(
                self.n_groups,
                MAX_PAIRWISE_GROUPS,
                f"groups in group={shown(self.groups.name)}",
                f"Pass reference= to compare each with one group. {ID_HINT}",
            )
            codes = list(itertools.combinations(range(self.n_groups), 2))
        else:
            base = self.groups.position(reference)
            codes = [(base, code) for code in range(self.n_groups) if code != base]
        rows = self.n_cells * len(self.outcomes) * len(codes)
        check_limit(rows, MAX_ROWS, "result rows")
        references, groups = np.array(codes).T
        return Pairs(groups, references)

    def only_pair(self, reference: object) -> Pairs | None:
        """Return the comparison of a test of two groups, or None for one sample."""
        if self.groups is None:
            if reference is not None:
                raise TypeError("reference= needs a column of groups, group=.")
            return None
        if self.n_groups > 2:
            levels = self.groups.levels
            raise ValueError(
                f"group={shown(self.groups.name)} has {self.n_groups:,} groups "
                f"({listed(levels, 5)}), and this test compares two. Keep two of them, "
                "or use pairwise or anova."
                + (f" {SWAPPED}" if levels.dtype.kind in "iuf" else "")
            )
        return self.pairs(reference)

    def label(self, rows: Effects, pairs: Pairs | None = None) -> Effects:
        """Give keys, outcome and term to rows that run by cell, outcome and pair."""
        count = 1 if pairs is None else len(pairs.group)
        shape = (self.n_cells, len(self.outcomes), count)

        def per_row(values: Array) -> Array:
            if values.size == 1:
                return values
            return np.broadcast_to(values, shape).ravel()

        fields: dict[str, Any] = {
            "keys": self.cells.repeated(len(self.outcomes) * count),
            "outcome": per_row(outcome_texts(self.outcomes)[:, None]),
        }
        details = {name: values.ravel() for name, values in rows.details.items()}
        if pairs is not None and self.groups is not None:
            levels, texts = self.groups.levels, self.groups.texts()
            terms = texts[pairs.group] + " - " + texts[pairs.reference]
            fields["term"] = per_row(terms)
            details = {
                "group": per_row(levels[pairs.group]),
                "reference": per_row(levels[pairs.reference]),
                **details,
            }
        return rows.replace(details=details, **fields)


def read_cells(frame: pd.DataFrame, by: Names, observations: float) -> Cells:
    """Return the cells that `by` names, or raise if there is nothing to analyse."""
    cells = Cells.of(frame, by)
    if not observations:
        raise ValueError("There are no rows to analyse. Check any filter.")
    if not cells.size:
        raise ValueError(f"No row has a label in by={shown(by)}. Is it empty?")
    if cells.size == observations > 2:
        raise ValueError(f"Every cell of by={shown(by)} has one row. {ID_HINT}")
    return cells
