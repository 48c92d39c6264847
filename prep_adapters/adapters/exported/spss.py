"""SPSS's tables of coefficients: linear, logistic, Cox, GLM and mixed."""

import re
from dataclasses import replace
from typing import Any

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
from prep_adapters.adapters.exported.rows import reconciled, untested, with_row_names
from prep_adapters.adapters.registry import register_tables
from prep_adapters.core.effects import MODEL_TERM, Effects
from prep_adapters.theory.arrays import Floats, known

# B is the estimate throughout. Beta and Exp(B) follow from it, and are not read.
_ESTIMATES = ("b", "estimate")
_ERRORS = ("stderror", "se", "robuststderror", "robuststderrora")
_WALD = ("wald", "waldchisquare")
_WORDS = {*_ESTIMATES, *_ERRORS, *_WALD, "t", "df", "sig", "beta", "expb"}
_WORDS |= {"lower", "upper", "lowerbound", "upperbound"}
_FOOTNOTE_MARK = re.compile(r"(?<=\d) ?\^?[a-zᵃᵇᶜᵈᵉ](,[a-z])*$")
_DECIMAL_COMMA = re.compile(r"[<>]? ?[01]?,\d+")
_SCALES = ["(Scale)", "(Negative binomial)"]


def coefficients(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read "Coefficients", "Variables in the Equation" or "Parameter Estimates"."""
    export = Export(table, _WORDS, header_of(table, _WORDS), _without_mark)
    # Under a second line of header the columns are text, which decimal="," leaves be.
    if any(map(_DECIMAL_COMMA.fullmatch, export.text("sig"))):
        export.clean = lambda cell: _without_mark(cell).replace(",", ".")
    labels = _filled_down(export, read_row_names(export, row_names=True))
    wald, own_df = export.printed("chi2", *_WALD), export.printed("t", "df").value
    is_wald = known(wald.value)
    numbers = Coefficients(
        estimate=export.printed("estimate", *_ESTIMATES),
        std_error=export.printed("std_error", *_ERRORS),
        statistic=wald.where(is_wald, export.printed("t", "t")),
        p=export.printed("p", "sig"),
        df=np.where(is_wald, np.nan, own_df),
        symbol=np.where(is_wald, "chi2", "t"),
        is_ratio=0,
    )
    if "t" in export:  # beside Wald's test, the limits may be those of Exp(B)
        numbers = with_stated_limits(numbers, export)
    e = coefficient_rows(numbers, labels.models(), df)
    e = e.replace(effect_name=_effect_name(export, labels))
    # A factor's first row tests all of its levels together.
    if (overall := is_wald & np.isnan(numbers.estimate.value)).any():
        factors = reconciled(export.size, chi2=wald, df_num=own_df, p=numbers.p)
        e = factors.replace(term_type=MODEL_TERM).where(overall, e)
    ancillary = np.isin(labels.term, _SCALES)
    for key in labels.keys.values():
        ancillary |= pd.Series(key).isin(["Threshold"]).to_numpy(bool)
    redundant = is_reference(numbers) | (own_df == 0)
    e = untested(e, (ancillary, ANCILLARY), (redundant, REFERENCE))
    return with_row_names(e, export, labels)


def _effect_name(export: Export, labels: RowNames) -> str:
    """Say what B is. Logistic regression writes "S.E.", and Cox's has no constant."""
    if "expb" not in export:
        return "coefficient"
    if "S.E." in export.header:
        return "log odds ratio"
    cox = "SE" in export.header and not labels.is_intercept().any()
    return "log hazard ratio" if cox else "log ratio"


def _filled_down(export: Export, labels: RowNames) -> RowNames:
    """Give every row its model or step, which SPSS writes in the first row only."""

    def filled(values: Any) -> Any:
        return pd.Series(values).mask(export.layout).ffill().mask(export.layout).array

    index = labels.index
    levels = [index.get_level_values(at) for at in range(index.nlevels)]
    if any(level.hasnans for level in levels):  # read with index_col=
        index = pd.MultiIndex.from_arrays(list(map(filled, levels)), names=index.names)
        index = index if index.nlevels > 1 else index.get_level_values(0)
    keys = {name: filled(key) for name, key in labels.keys.items()}
    return replace(labels, keys=keys, index=index)


def _without_mark(cell: str) -> str:
    return _FOOTNOTE_MARK.sub("", cell.strip())


def _is_coefficients(table: pd.DataFrame) -> bool:
    names = set(map(respell, header_of(table, _WORDS)))
    needed = (_ESTIMATES, _ERRORS, (*_WALD, "t"), ["sig"])
    return not any(names.isdisjoint(choices) for choices in needed)


register_tables(*headed("SPSS", coefficients, _is_coefficients, "sig"))
