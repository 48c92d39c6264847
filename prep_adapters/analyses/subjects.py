"""Match each subject's rows in two groups, for paired tests."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from prep_adapters.analyses.layout import Layout
from prep_adapters.checks.errors import shown
from prep_adapters.core.codes import cross, rows_by_bin
from prep_adapters.core.labels import Labels
from prep_adapters.theory.arrays import Ints


class Subjects:
    """The subjects of a study. One who is in several cells counts anew in each."""

    def __init__(self, frame: pd.DataFrame, subject: Hashable, layout: Layout) -> None:
        assert layout.groups is not None
        labels, cells = Labels.of(frame, subject, "subject"), layout.cells
        self._codes, size = labels.codes, len(labels.levels)
        if cells.keys:
            crossed = cross(cells.codes, cells.size, labels.codes, size)
            codes, distinct = pd.factorize(crossed)
            self._codes, size = np.where(crossed < 0, -1, codes), len(distinct)
        groups = np.where(self._codes < 0, -1, layout.groups.codes)
        self._rows_of_group = list(rows_by_bin(groups, layout.n_groups))
        # A lookup table that `_find` fills and clears, so that it is allocated once.
        self._row_of_subject = np.full(size, -1)
        for level, rows in zip(layout.groups.levels, self._rows_of_group, strict=True):
            repeats = rows[self._find(rows, rows) != rows]
            if repeats.size:
                raise ValueError(
                    f"Subject {shown(labels.levels[labels.codes[repeats[0]]])} has "
                    f"more than one row in group {shown(level)}, so pairs cannot be "
                    "matched. Average each subject's rows first, or add the column "
                    "that tells them apart to by=."
                )

    def match(self, group: int, reference: int) -> tuple[Ints, Ints]:
        """Return the two groups' rows for the subjects who have both."""
        rows = self._rows_of_group[group]
        partners = self._find(rows, self._rows_of_group[reference])
        return rows[partners >= 0], partners[partners >= 0]

    def _find(self, wanted: Ints, among: Ints) -> Ints:
        """Return the row in `among` with each wanted row's subject, or -1."""
        subjects = self._codes[among]
        self._row_of_subject[subjects] = among
        found: Ints = self._row_of_subject[self._codes[wanted]]
        self._row_of_subject[subjects] = -1
        return found
