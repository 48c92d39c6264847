"""The chance that several results all replicate."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from prep_adapters.adapters.reading import as_table
from prep_adapters.checks.errors import listed, warn
from prep_adapters.checks.frames import Names, names
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.assemble import make_frame
from prep_adapters.core.effects import Effects
from prep_adapters.core.grouping import cells_of
from prep_adapters.core.notes import (
    MIXED_SCENARIOS,
    SHARED_DATA,
    join_notes,
    report_rows,
    select_text,
)
from prep_adapters.core.options import explains
from prep_adapters.core.scenario import KEEP, Keep, PriorLike, Scenario
from prep_adapters.core.table import with_keys, write_table
from prep_adapters.forecast.members import Members, members_of_fit, members_of_table
from prep_adapters.forecast.orthant import all_succeed, read_correlation
from prep_adapters.forecast.sharing import CONTRASTS, ONE_MODEL, shared_data
from prep_adapters.theory.arrays import Array, Floats, Mask


@explains()
def joint(
    results: object,
    *,
    by: Names = None,
    correlation: "ArrayLike | pd.DataFrame | None" = None,
    terms: str | list[str] | None = None,
    n_ratio: "Numbers | Keep" = KEEP,
    realization_variance: "Numbers | Keep" = KEEP,
    prior: PriorLike | Keep = KEEP,
    alpha: float | Keep = KEEP,
) -> pd.DataFrame:
    """Return the chance that every one of several results keeps its sign.

    Intercepts, and rows that test nothing such as a residual, are left out. A row
    that could not be computed makes the answer NaN, with a warning.

    Parameters
    ----------
    results : DataFrame or fitted model
        A tidy table or the output of `add`, whose rows are taken as independent; or
        a fit, whose coefficients' correlation is used.
    by : column name or list, optional
        Give a probability for each combination of these labels.
    correlation : matrix, optional
        The correlation of the estimates, in row order or labelled by term or outcome.
    terms : str or list of str, optional
        Count these terms only. For a fit they may be contrasts, such as "a + a:b" or
        "a - b = 1".

    Returns
    -------
    DataFrame
        `k` results; their joint `p_rep`; the `chance` level; `p_rep_min` and
        `p_rep_max`, which hold under any dependence; and `p_sig`, the chance that all
        are significant with the same sign.

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> import prep_adapters as prep
    >>> data = sm.datasets.spector.load_pandas().data
    >>> fit = sm.OLS.from_formula("GRADE ~ GPA + TUCE + PSI", data).fit()
    >>> prep.joint(fit).iloc[:, :5].round(3)
       k  p_rep  chance  p_rep_min  p_rep_max
    0  3  0.594   0.125       0.58      0.647
    """
    options = {
        "n_ratio": n_ratio,
        "realization_variance": realization_variance,
        "prior": prior,
        "alpha": alpha,
    }
    wanted = None if terms is None else [str(term) for term in names(terms, "terms")]
    if isinstance(frame := as_table(results), pd.DataFrame):
        members = members_of_table(frame, options)
    else:
        prediction, own = members_of_fit(results, wanted, options)
        frame, members = write_table(prediction), Members.of(prediction)
        correlation = own if correlation is None else correlation
        if correlation is None:
            raise TypeError(
                "joint takes a table or a fitted model, and a "
                f"{type(results).__name__} has no covariance matrix. Give "
                "correlation= or, for independent results, pass prep.tidy(...)."
            )
    counted = members.counted(wanted)
    cells = cells_of(frame, by, counted)
    codes = cells.codes[counted]
    p_rep = members.p_rep[counted]
    p_sig = members.p_sig[counted]

    def total(values: Any) -> Floats:
        return np.bincount(codes, values, cells.size).astype(float)

    k = total(None)
    with np.errstate(divide="ignore", invalid="ignore"):
        weakest = np.where(k > 0, 1.0, np.nan)
        np.minimum.at(weakest, codes, p_rep)
        all_kept, all_significant = (
            np.where(k > 0, np.exp(total(np.log(p))), np.nan) for p in (p_rep, p_sig)
        )
    note = ""
    if correlation is None:
        note = _independence_note(members.effects, np.where(counted, cells.codes, -1))
    elif cells.keys:
        raise TypeError("correlation= describes one set of results. Leave out by=.")
    else:
        matrix = read_correlation(correlation, members.effects, counted)
        all_kept, all_significant = (all_succeed(p, matrix) for p in (p_rep, p_sig))
    unknown = members.labels()[counted][np.isnan(p_rep)]
    problem = select_text(
        (k == 0, "no row is a test"),
        (
            np.isnan(weakest),
            f"a row has no p_rep ({listed(unknown, 3)}): remove it to join the others",
        ),
    )
    report_rows(cells.size, problem)
    least = np.minimum(np.maximum(total(p_rep) - k + 1, 0), weakest)
    columns = {
        "k": k.astype(np.int64),
        "p_rep": np.clip(all_kept, least, weakest),
        "chance": 0.5**k,
        "p_rep_min": least,
        "p_rep_max": weakest,
        "p_sig": all_significant,
        "bound": total(np.broadcast_to(members.effects.bound, counted.shape)[counted])
        > 0,
    }
    shared = _shared_scenario(members.scenario, counted, codes, cells.size)
    columns |= {
        name: values for name, values in shared.items() if pd.notna(values).any()
    }
    mixed = np.any([pd.isna(values) & (k > 0) for values in shared.values()], axis=0)
    columns["note"] = join_notes(problem, note, select_text((mixed, MIXED_SCENARIOS)))
    return make_frame(with_keys(cells.keys, columns), cells.size)


def _independence_note(e: Effects, sets: Array) -> str:
    shared = shared_data(e, sets)
    if shared == ONE_MODEL:
        return "taken as independent; prep.joint(fit) uses the terms' correlation"
    if not shared:
        return ""
    mend = "Rely on p_rep_min and p_rep_max, or pass correlation=."
    if shared == CONTRASTS:
        mend = (
            "prep.joint(fit, terms=['a', 'a + a:b']) uses the contrasts' correlation."
        )
    warn(
        f"These rows share data ({shared}), so the product of their p_rep can be too "
        f"high or too low. {mend}"
    )
    return SHARED_DATA


def _shared_scenario(
    scenario: Scenario, counted: Mask, codes: Array, size: int
) -> dict[str, Any]:
    """Return the scenario's columns for each set of rows; NaN where they differ."""
    found = {}
    for name, values in scenario.columns().items():
        if name != "level":
            each = pd.Series(np.broadcast_to(values, counted.shape)[counted]).groupby(
                codes
            )
            found[name] = (
                each.first().where(each.nunique() == 1).reindex(range(size)).to_numpy()
            )
    return found
