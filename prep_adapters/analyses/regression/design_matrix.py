"""Turn a formula and untidy columns into an outcome and a design matrix."""

import itertools
import math
from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import patsy
import patsy.builtins

from prep_adapters.analyses.regression.factors import Categories, Factor, Variables
from prep_adapters.analyses.regression.formula import TOO_LARGE, parse
from prep_adapters.checks.errors import caller, shown
from prep_adapters.checks.limits import (
    MAX_COEFFICIENTS,
    MAX_DESIGN_VALUES,
    MAX_FACTOR_LEVELS,
    MAX_REGRESSION_ROWS,
    check_limit,
)
from prep_adapters.core.codes import codes_in_use, recode
from prep_adapters.core.labels import Labels
from prep_adapters.theory.arrays import Array, Floats, Mask

_TOO_LONG = "prep.tidy reads larger fits from statsmodels or pyfixest."


class Regression(NamedTuple):
    """One outcome and its design matrix, on the rows that `used` marks."""

    outcome: str
    terms: list[str]
    y: Floats
    x: Floats
    used: Mask


def regressions(
    frame: pd.DataFrame, formula: object, usable: Mask
) -> Iterator[Regression]:
    """Yield a regression for each outcome on the left of `formula`."""
    description, user = parse(formula), caller()[0]
    scope = ChainMap(
        {"C": Categories, "I": patsy.builtins.I},
        user.f_locals,
        user.f_globals,
        {"np": np, **vars(patsy.builtins)},
    )
    terms = description.rhs_termlist
    codes = dict.fromkeys(factor.code for term in terms for factor in term.factors)
    variables = Variables(frame)
    predictors = [Factor(code, variables, outcome=False) for code in codes]

    def regression(outcome: Factor) -> Regression:
        (y, *values), used = _evaluate([outcome, *predictors], frame, usable, scope)
        if isinstance(y, Categories) or y.size != len(y):
            raise ValueError(
                f"The outcome {shown(outcome.code)} must be one column of numbers."
            )
        names, x = _design(terms, dict(zip(codes, values, strict=True)), len(y))
        return Regression(outcome.code, names, y.ravel(), x, used)

    for term in description.lhs_termlist:
        yield regression(Factor(term.name(), variables, outcome=True))


def _evaluate(
    factors: list[Factor], frame: pd.DataFrame, usable: Mask, scope: Mapping[str, Any]
) -> tuple[list[Categories | Array], Mask]:
    """Return each factor's values on the complete rows, and which rows those are."""
    used = usable.copy()
    for factor in factors:
        used &= factor.present()
    _check_any(used)
    check_limit(int(np.count_nonzero(used)), MAX_REGRESSION_ROWS, "rows", _TOO_LONG)
    values = [factor.evaluate(frame, used, scope) for factor in factors]
    # Code can leave gaps of its own, as pd.cut does outside its bins.
    kept = np.ones(np.count_nonzero(used), bool)
    for factor, value in zip(factors, values, strict=True):
        if isinstance(value, Categories):
            kept &= value.data.codes >= 0
        elif factor.handles_missing:
            kept &= ~np.isnan(value).reshape(len(kept), -1).any(axis=1)
    rows: slice | Mask = slice(None)
    if not kept.all():
        used[used] = rows = kept
        _check_any(used)
    return [_finish(*pair, rows) for pair in zip(factors, values, strict=True)], used


def _check_any(used: Mask) -> None:
    if not used.any():
        raise ValueError("No row has a value in every column of the formula.")


def _finish(
    factor: Factor, value: Categories | Array, rows: slice | Mask
) -> Categories | Array:
    """Return the rows of a factor: finite numbers, or the categories that occur."""
    if not isinstance(value, Categories):
        value = value[rows]
        if not (finite := np.isfinite(value)).all():
            raise ValueError(
                f"{factor.code} is {value[~finite][0]} in some rows, as after the log "
                "of 0. Leave those rows out, or change the formula."
            )
        return value
    codes, levels = value.data.codes[rows], value.data.levels
    occurring = codes_in_use(codes, len(levels))
    check_limit(len(occurring), MAX_FACTOR_LEVELS, f"levels in {shown(factor.code)}")
    if value.levels is not None:
        kept = pd.Index(levels).get_indexer(list(value.levels))
        if kept.min() < 0 or not np.isin(occurring, kept).all():
            raise ValueError(
                f"The levels in {shown(factor.code)} must be those in the data: "
                f"{shown(levels[occurring].tolist())}."
            )
    else:
        # A level with no rows would make every coefficient of its factor wrong.
        kept = np.arange(len(levels)) if levels.dtype == bool else occurring
    labels = Labels(factor.code, recode(codes, kept, len(levels)), levels[kept])
    return Categories(labels, value.contrast)


def _design(
    terms: list[Any], values: dict[str, Categories | Array], rows: int
) -> tuple[list[str], Floats]:
    """Return the names and the values of the design's columns.

    patsy chooses the coding, from one row. It would fill the matrix a row at a time.
    """
    widths, first_row = {}, {}
    for code, value in values.items():
        if isinstance(value, Categories):
            levels = pd.Index(value.data.levels, tupleize_cols=False).tolist()
            widths[code] = len(levels) - 1
            first_row[code] = patsy.builtins.C(levels[:1], value.contrast, levels)
        else:
            widths[code], first_row[code] = value.size // rows, value[:1]
    # Even naming the columns is slow when there are too many, so first count the least.
    _check_size(sum(math.prod(widths[f.code] for f in t.factors) for t in terms), rows)
    looked_up = [
        patsy.Term([patsy.LookupFactor(factor.code) for factor in term.factors])
        for term in terms
    ]
    try:
        (info,) = patsy.design_matrix_builders(
            [looked_up], lambda: iter([first_row]), patsy.EvalEnvironment([])
        )
    except patsy.PatsyError as error:
        raise ValueError(f"The formula cannot be coded: {error}") from None
    names = info.column_names
    _check_size(len(names), rows)
    if not names:
        raise ValueError("The formula has no coefficient: its factors have one level.")
    x = np.empty((len(names), rows))
    subterms = itertools.chain.from_iterable(info.term_codings.values())
    factors = itertools.chain.from_iterable(_columns(each, values) for each in subterms)
    for column, parts in zip(x, factors, strict=True):
        column[:] = parts[0] if parts else 1
        for part in parts[1:]:
            column *= part
    return names, x.T


def _columns(
    subterm: Any, values: dict[str, Categories | Array]
) -> Iterator[list[Floats]]:
    """Yield, for each of a subterm's columns, the columns whose product it is."""
    tables, rows = [], []
    for factor in subterm.factors:
        value = values[factor.name()]
        if isinstance(value, Categories):
            tables.append(subterm.contrast_matrices[factor].matrix)
            rows.append(value.data.codes.astype(np.intp))  # quicker to index with
        else:
            tables.append(value.reshape(len(value), -1))
            rows.append(slice(None))
    # In patsy's order of columns, the first factor varies fastest.
    for places in itertools.product(*(range(t.shape[1]) for t in reversed(tables))):
        each = zip(tables, reversed(places), rows, strict=True)
        yield [table[:, place][chosen] for table, place, chosen in each]


def _check_size(columns: int, rows: int) -> None:
    check_limit(columns, MAX_COEFFICIENTS, "coefficients", TOO_LARGE)
    advice = f"{TOO_LARGE} {_TOO_LONG}"
    check_limit(columns * rows, MAX_DESIGN_VALUES, "rows times coefficients", advice)
