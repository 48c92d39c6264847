"""pingouin's tests of counts and ranks, whose reference is chi-square."""

import numpy as np
import pandas as pd

from prep_adapters.adapters.pingouin.fields import Fields
from prep_adapters.adapters.remarks import ONE_LEVEL
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import select_text


def ranked_groups(table: pd.DataFrame) -> Effects:
    """Read `kruskal`, `friedman` or `cochran`."""
    fields = Fields(table)
    rows = Effects(
        term=fields.text("Source"),
        method=select_text(
            (~np.isnan(fields["H"]), "Kruskal-Wallis H"),
            (~np.isnan(fields["W"]), "Friedman Q"),
            (True, "Cochran Q"),
        ),
        statistic=fields.first("H", "Q"),
        df_num=fields.first("ddof1", "dof"),
    )
    return fields.under_index(rows)


def independence(table: pd.DataFrame) -> Effects:
    """Read the last table from `chi2_independence`."""
    fields = Fields(table)
    rows = Effects(
        term=fields.text("test"),
        method="chi-square test",
        statistic=fields["chi2"],
        df_num=fields["dof"],
        note="these rows are versions of one test: report one, and do not join them",
        problem=select_text(
            (fields["dof"] == 0, ONE_LEVEL),
            (
                ~np.isfinite(fields["chi2"]),
                "this version is undefined with an empty cell",
            ),
        ),
    )
    return fields.under_index(rows)


def mcnemar(table: pd.DataFrame) -> Effects:
    """Read the last table from `chi2_mcnemar`."""
    fields = Fields(table)
    rows = Effects(
        method="McNemar test",
        statistic=fields["chi2"],
        df_num=fields["dof"],
        note="from the chi-square approximation, not the exact p",
    )
    return fields.under_index(rows)
