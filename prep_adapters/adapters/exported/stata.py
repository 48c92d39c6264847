"""Stata's coefficients: as it displays them, from r(table), and from parmest."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from prep_adapters.adapters.exported.cells import Export, headed, header_of, respell
from prep_adapters.adapters.exported.coefficients import (
    ANCILLARY,
    REFERENCE,
    Coefficients,
    coefficient_rows,
    is_reference,
    with_stated_limits,
)
from prep_adapters.adapters.exported.row_names import RowNames, read_row_names
from prep_adapters.adapters.exported.rows import (
    untested,
    with_adjusted_p,
    with_row_names,
)
from prep_adapters.adapters.registry import Signature, register_tables
from prep_adapters.core.effects import CONTRAST, Effects
from prep_adapters.core.notes import select_text
from prep_adapters.theory.arrays import Floats, known

_COEFFICIENTS = dict.fromkeys(["coef", "coefficient"], "coefficient")
_COEFFICIENTS |= {"dydx": "marginal effect", "contrast": "difference"}
# Stata multiplies the standard error of each of these by the ratio.
_RATIOS = {
    "oddsratio": "odds ratio",
    "hazratio": "hazard ratio",
    "irr": "rate ratio",
    "riskratio": "risk ratio",
    "rrr": "relative-risk ratio",
    "shr": "subhazard ratio",
    "timeratio": "time ratio",
    "expb": "ratio",
}
_ESTIMATES = _COEFFICIENTS | _RATIOS
_KINDS_OF_ERROR = ("", "robust", "linearized", "bootstrap", "jackknife", "oim")
_ERRORS = [f"{kind}stderr" for kind in _KINDS_OF_ERROR]
_WORDS = {*_ESTIMATES, *_ERRORS, "t", "z", "pt", "pz"}
# Cut points, dispersions and variances, by their term or their equation.
_ANCILLARY = re.compile(
    r"/.*|(var|sd|cov|corr)\(.*|(cut\d+|lnalpha|lnsig\w*|lns[\d_]+|atr[\d_]+|ln_p):.*"
)
# Such as "(omitted)" and "(base)", in a cell of their own or after the estimate.
_REMARK = re.compile(r"\([a-z][a-z_ ]+\)")
# What `mcompare` writes above the p values and limits that it has adjusted.
_ADJUSTED = re.compile(r"\b(Bonferroni|Sidak|Scheffe|Tukey|SNK|Duncan|Dunnett)\b")
_R_TABLE = {"b", "se", "pvalue", "ll", "ul"}


def displayed(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read the table that an estimation command displays."""
    header = header_of(table, _WORDS)
    # Beside other estimates, a column called contrast is one of the user's labels.
    others = [x for x in map(respell, header) if x in _ESTIMATES and x != "contrast"]
    estimates = others or ["contrast"]
    words = _WORDS - set(_ESTIMATES) | set(estimates)
    export = Export(table, words, header, _without_remark)
    is_t, p = export.text("pt") != "", export.printed("p", "pt", "pz")
    adjusted = any(map(_ADJUSTED.search, export.whole_header()))
    numbers = Coefficients(
        estimate=export.printed("estimate", *estimates),
        std_error=export.printed("std_error", *_ERRORS),
        statistic=export.printed("t", "t").where(is_t, export.printed("z", "z")),
        p=p.where(not adjusted),
        symbol=np.where(is_t, "t", "z"),
        is_ratio=export.filled(*_RATIOS),
    )
    if is_t.any() and not adjusted:
        numbers = with_stated_limits(numbers, export)
    labels = _under_headings(export, read_row_names(export, row_names=True))
    e = _rows(export, labels, numbers, df)
    name = select_text(*((export.filled(x), _ESTIMATES[x]) for x in estimates))
    e = e.replace(
        effect_name=np.where(e.tested, name, ""),
        term_type=e.term_type if others else CONTRAST,
    )
    return with_row_names(with_adjusted_p(e, p.where(adjusted).value), export, labels)


def stored(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read r(table), transposed, or parmest's data. `eform` shows in the numbers."""
    export = Export(table, {"b", "estimate", "se", "stderr"})
    labels = read_row_names(export, ["parm"], row_names=True, skip=["parmseq"])
    is_t = export.filled("df", "dof") | ("z" not in export)
    numbers = Coefficients(
        estimate=export.printed("estimate", "b", "estimate"),
        std_error=export.printed("std_error", "se", "stderr"),
        statistic=export.printed("t", "t").where(is_t, export.printed("z", "z")),
        p=export.printed("p", "pvalue", "p"),
        df=export.df("df", "dof"),
        symbol=np.where(is_t, "t", "z"),
    )
    return with_row_names(_rows(export, labels, numbers, df), export, labels)


def _rows(
    export: Export, labels: RowNames, c: Coefficients, df: Floats | None
) -> Effects:
    pairs = zip(export.text("eq"), labels.term, strict=True)
    names = [f"{equation}:{term}" if equation else term for equation, term in pairs]
    ancillary = np.array([bool(_ANCILLARY.fullmatch(x)) for x in names], bool)
    # Stata leaves out the test of any other such parameter, as of alpha or rho.
    ancillary |= np.isnan(c.statistic.value) & (c.std_error.value > 0)
    ancillary |= np.isin(labels.term, ["sigma_u", "sigma_e", "rho"]) & ~known(c.p.value)
    e = coefficient_rows(c, labels.models(), df)
    remarked = np.isnan(c.estimate.value) & (export.text(*_ESTIMATES) != "")
    return untested(e, (ancillary, ANCILLARY), (is_reference(c) | remarked, REFERENCE))


def _under_headings(export: Export, labels: RowNames) -> RowNames:
    """Name each level after its factor, which runs from a heading to a blank row."""
    term, heading = labels.term.copy(), None
    for row in np.flatnonzero(export.layout):
        if labels.term[row]:
            heading = row
        elif heading is not None:
            if not export.in_header[row]:
                levels = slice(heading + 1, row)
                term[levels] = f"{term[heading]}: " + term[levels]
            heading = None
    return replace(labels, term=term)


def _without_remark(cell: str) -> str:
    return _REMARK.sub("", cell)


def _is_displayed(table: pd.DataFrame) -> bool:
    # statsmodels prints the same words, without their full stops.
    header = [name for name in header_of(table, _WORDS) if name.strip() != "std err"]
    names = set(map(respell, header))
    tested = {"t", "pt"} <= names or {"z", "pz"} <= names
    return tested and not (names.isdisjoint(_ESTIMATES) or names.isdisjoint(_ERRORS))


def _is_on_its_side(table: pd.DataFrame) -> bool:
    if not (6 <= len(table) <= 9 and table.shape[1]):
        return False
    return any(set(map(str, x)) >= _R_TABLE for x in (table.index, table.iloc[:, 0]))


def _on_its_side(table: pd.DataFrame) -> Effects:
    raise ValueError(
        "This is Stata's r(table), with a column for each term. Give it a row for "
        "each: read it with index_col=0 and pass table.T."
    )


register_tables(
    *headed("Stata", displayed, _is_displayed, "pt", "pz"),
    *headed("Stata's r(table)", _on_its_side, _is_on_its_side, "_cons"),
    *(
        Signature(name, (*columns, letter), stored, respell=respell)
        for letter in "tz"
        for name, columns in (
            ("Stata's r(table)", _R_TABLE),
            ("Stata's parmest", ("parm", "estimate", "stderr", "p")),
        )
    ),
)
