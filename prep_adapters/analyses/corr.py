"""Correlations on raw data."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import stats

from prep_adapters.analyses.arguments import (
    DATA_OPTIONS,
    Seed,
    check_distinct,
    is_single,
)
from prep_adapters.analyses.layout import read_cells
from prep_adapters.analyses.non_normal import check_shape
from prep_adapters.analyses.pearson import ColumnPairs, Correlated, pearson
from prep_adapters.analyses.point_biserial import with_groups
from prep_adapters.analyses.resampling.draws import BOUNDED, Draws
from prep_adapters.analyses.values import outcome_texts, read_values
from prep_adapters.checks.errors import check_choice
from prep_adapters.checks.frames import Names, check_frame, names
from prep_adapters.checks.limits import MAX_ROWS, check_limit
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.codes import rows_by_bin
from prep_adapters.core.effects import Effects
from prep_adapters.core.evidence import complete
from prep_adapters.core.grouping import Cells
from prep_adapters.core.labels import Labels
from prep_adapters.core.notes import select_text
from prep_adapters.core.options import explains
from prep_adapters.core.prediction import Prediction
from prep_adapters.core.scenario import DEFAULT, Level, PriorLike
from prep_adapters.core.standard_tests import PERFECT_R, correlations, kendall
from prep_adapters.core.table import write_table
from prep_adapters.theory.arrays import Array, Floats
from prep_adapters.theory.scores import z_from_p

Method: TypeAlias = Literal["pearson", "spearman", "kendall", "permutation"]
_CONSTANT = "a column is constant, so the correlation is undefined"


@explains(DATA_OPTIONS)
def corr(
    data: pd.DataFrame,
    x: Names,
    y: Names = None,
    *,
    by: Names = None,
    method: Method = "pearson",
    n_resamples: int | None = None,
    rng: Seed = None,
    n_ratio: Numbers = 1,
    realization_variance: Numbers = 0,
    prior: PriorLike = None,
    level: Level = 0.95,
) -> pd.DataFrame:
    """Correlate columns, and forecast the correlation in a replication.

    Where both columns are rare flags or have long tails, a test that this has misled
    is refused, unless it is a permutation test. If r then varies more than normal
    theory says, the intervals use a distribution-free standard error, with a note.

    Parameters
    ----------
    data : DataFrame
        One row per observation. Each pair of columns uses the rows that have both.
    x, y : column name or list
        Every `x` (the table's `term`) is correlated with every `y` (its `outcome`).
        Without `y`, each pair of the columns in `x` is correlated once.
    by : column name or list, optional
        Correlate within each combination of these labels.
    method : {"pearson", "spearman", "kendall", "permutation"}
        Kendall's tau gets no interval. "permutation" is Pearson's r with a
        permutation test, of 9999 resamples by default. Spearman's and Kendall's also
        take ordered categoricals, which they rank in the order of the categories.
    n_resamples : int, optional
        Test Pearson's or Spearman's correlation by this many permutations.
    rng : int or numpy.random.Generator, optional
        The seed for the permutations.

    Returns
    -------
    DataFrame
        The tidy table. The estimate and interval are r; `std_error` is on Fisher's z.
        Pearson's r with a two-valued column also has the two groups' sizes.

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> import prep_adapters
    >>> data = sm.datasets.spector.load_pandas().data
    >>> result = data.prep.corr("GPA", "TUCE")
    >>> result[["estimate", "ri_low", "ri_high", "p_rep"]].round(2)
       estimate  ri_low  ri_high  p_rep
    0      0.39   -0.11     0.73   0.94
    >>> data.prep.corr(["GPA", "TUCE", "GRADE"])[["term", "outcome", "p_rep"]].round(2)
       term outcome  p_rep
    0   GPA    TUCE   0.94
    1   GPA   GRADE   0.98
    2  TUCE   GRADE   0.88
    """
    scenario = DEFAULT.updated(
        n_ratio=n_ratio,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
    )
    kind = check_choice("method", method, Method)
    if kind == "permutation":
        kind = "pearson"
        n_resamples = 9999 if n_resamples is None else n_resamples
    if n_resamples is None and rng is not None:
        raise TypeError("rng= is for a permutation test. Pass method='permutation'.")
    if n_resamples is not None and kind == "kendall":
        raise TypeError("n_resamples= is for Pearson's or Spearman's correlation.")
    cells = read_cells(check_frame(data, "corr"), by, len(data))
    pairs = _read_pairs(data, x, y, by, cells, ranks=kind != "pearson")
    found = pearson(pairs, cells)
    if kind != "pearson":
        pairs = _ranked(pairs, cells)
        found = found._replace(r=_spearman(pairs, cells))
    rows = correlations(found.r, found.n, ranks=kind == "spearman")
    if kind == "pearson":
        rows = with_groups(rows, pairs, found)
    test = "correlation"
    if kind == "kendall":
        tau, z = _test_each(pairs, cells, found, _kendall)
        rows = kendall(Effects(z=z), tau, found.n)
    elif n_resamples is not None:
        with Draws(n_resamples, rng, len(data) * len(pairs)) as draws:
            permute = functools.partial(_permute, draws, kind == "spearman")
            z, bound = _test_each(pairs, cells, found, permute)
        rows = _scored(rows, z).replace(
            bound=bound > 0, note=select_text((bound > 0, BOUNDED))
        )
        test = "permutation test"
    rows = check_shape(rows, pairs, cells, found, exact=n_resamples is not None)
    rows = rows.replace(
        keys=cells.repeated(len(pairs)),
        outcome=np.tile(outcome_texts(pairs.y_names)[pairs.y_places], cells.size),
        term=np.tile(outcome_texts(pairs.x_names)[pairs.x_places], cells.size),
        method=f"{kind.title()} {test}",
        problem=select_text(
            (found.n.ravel() < 3, "too few observations for a correlation"),
            (found.constant.ravel(), _CONSTANT),
            (True, rows.problem),
        ),
    )
    prediction = Prediction.of(complete(rows), scenario)
    return write_table(prediction, single=is_single(by, x, y))


def _read_pairs(
    data: pd.DataFrame, x: Names, y: Names, by: Names, cells: Cells, *, ranks: bool
) -> ColumnPairs:
    """Pair each `x` with each `y`, or without `y`, with each later `x`."""
    xs, ys = names(x, "x"), names(y, "y")
    count = len(xs) * (len(xs) - 1) // 2 if y is None else len(xs) * len(ys)
    if not count:
        raise TypeError(
            "corr needs two columns, as in corr('age', 'score'), or a list of several."
        )
    check_distinct(xs + ys, by)
    check_limit(count * cells.size, MAX_ROWS, "result rows", "Name fewer columns.")
    x_values = _read_columns(data, xs, "x", ranks=ranks)
    if y is None:
        first, second = np.triu_indices(len(xs), 1)
        return ColumnPairs(x_values, x_values, xs, xs, first, second)
    y_places, x_places = np.divmod(np.arange(count), len(xs))
    y_values = _read_columns(data, ys, "y", ranks=ranks)
    return ColumnPairs(x_values, y_values, xs, ys, x_places, y_places)


def _read_columns(
    data: pd.DataFrame, columns: list[Hashable], role: str, *, ranks: bool
) -> Array:
    """Return a row of numbers for each column. For `ranks`, an order is enough."""
    if ranks:
        data = _with_ordered_as_codes(data, columns, role)
    try:
        return read_values(data, columns, role=role)
    except ValueError as error:
        raise ValueError(
            f"{error} For labels that have an order, use pd.Categorical(..., "
            "categories=[...], ordered=True) and method='spearman' or 'kendall'."
        ) from None


def _with_ordered_as_codes(
    data: pd.DataFrame, columns: list[Hashable], role: str
) -> pd.DataFrame:
    """Replace those of the columns that are ordered categoricals by their places."""
    dtypes = zip(data.columns, data.dtypes, strict=True)
    ordered = {name for name, dtype in dtypes if getattr(dtype, "ordered", False)}
    if ordered.isdisjoint(columns):
        return data
    data = data.copy(deep=False)
    for name in ordered.intersection(columns):
        codes = Labels.of(data, name, role).codes
        data[name] = np.where(codes < 0, np.nan, codes)
    return data


def _ranked(pairs: ColumnPairs, cells: Cells) -> ColumnPairs:
    """Return the pairs with each column ranked."""
    x = _ranks(pairs.x, cells)
    return replace(pairs, x=x, y=x if pairs.y is pairs.x else _ranks(pairs.y, cells))


def _spearman(ranked: ColumnPairs, cells: Cells) -> Floats:
    """Return Pearson's r of the ranks, by (cell, pair)."""
    r, n, *_ = pearson(ranked, cells)
    has_gaps = n.sum(axis=0) < np.count_nonzero(cells.codes >= 0)
    # A pair with missing values is ranked again, on its own complete rows.
    for pair in np.flatnonzero(has_gaps).tolist():
        alone = ranked.alone(pair, _ranks(ranked.complete(pair), cells))
        r[:, pair] = pearson(alone, cells).r[:, 0]
    return r


def _ranks(values: Array, cells: Cells) -> Floats:
    """Rank each row within cells, averaging ties, up to a shift and a factor of 2.

    pandas and scipy rank with a stable sort, which takes several times as long.
    """
    ranks = np.full(values.shape, np.nan)
    for row, ranked in zip(values, ranks, strict=True):
        order = row.argsort()[: len(row) - np.count_nonzero(np.isnan(row))]
        if cells.keys:
            order = order[cells.codes[order].argsort(kind="stable")]
        ordered, codes = row[order], cells.codes[order]
        new = (ordered[1:] != ordered[:-1]) | (codes[1:] != codes[:-1])
        edges = np.concatenate(([0], np.flatnonzero(new) + 1, [len(order)]))
        ranked[order] = (edges[:-1] + edges[1:]).repeat(edges[1:] - edges[:-1])
    return ranks


def _test_each(
    pairs: ColumnPairs,
    cells: Cells,
    found: Correlated,
    test: Callable[[Floats, Floats], tuple[float, float]],
) -> Floats:
    """Return the two numbers that `test` gives for each cell and pair that has an r."""
    results = np.zeros((2, cells.size, len(pairs)))
    defined = (found.n > 2) & ~found.constant
    for cell, rows in enumerate(rows_by_bin(cells.codes, cells.size)):
        for pair in np.flatnonzero(defined[cell]).tolist():
            a, b = pairs.complete(pair, rows)
            results[:, cell, pair] = test(a[~np.isnan(a)], b[~np.isnan(b)])
    return results


def _scored(rows: Effects, z: Floats) -> Effects:
    """Replace the rows' t tests by the scores of a test that allows a perfect r."""
    perfect = np.abs(rows.estimate) > PERFECT_R
    std_error = np.where(perfect, np.nan, rows.std_error)
    return rows.replace(z=z, std_error=std_error, statistic=None, df=None, problem=None)


def _kendall(a: Floats, b: Floats) -> tuple[float, float]:
    """Return Kendall's tau and its score."""
    tau, p = stats.kendalltau(a, b)
    return tau, float(np.sign(tau) * z_from_p(p))


def _permute(draws: Draws, ranks: bool, a: Floats, b: Floats) -> tuple[float, bool]:
    """Return the score of a permutation test of r, and whether it is a bound."""

    def unit_vector(values: Floats) -> Floats:
        values = stats.rankdata(values) if ranks else values
        values = values - values[0]
        values = values / np.abs(values).max()
        values -= values.mean()
        return np.asarray(values / np.linalg.norm(values))

    order = np.lexsort((b, a))  # so that the order of the rows does not matter
    a, b = unit_vector(a[order]), unit_vector(b[order])
    return draws.permutation_score(
        float(a @ b), lambda orders: b.take(orders) @ a, draws.orders(len(a)), 1e-12
    )
