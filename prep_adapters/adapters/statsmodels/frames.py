"""Find the names of the rows in statsmodels' frames."""

import numpy as np

from prep_adapters.adapters.library_columns import Columns
from prep_adapters.checks.frames import holds_text
from prep_adapters.core.index_labels import is_text
from prep_adapters.theory.arrays import Array


def row_terms(columns: Columns) -> Array:
    """Return the rows' names, wherever reset_index or a CSV file has put them."""
    index = columns.table.index.get_level_values(-1)
    saved = [x for x in ("term", *columns.unnamed()) if x in columns.names]
    if is_text(index) or not saved:
        return np.array([str(name) for name in index], object)
    # Row numbers may have been saved too, and the inner level of an index comes last.
    named = [name for name in saved if holds_text(columns.cells(name))]
    return columns.text((named or saved)[-1])
