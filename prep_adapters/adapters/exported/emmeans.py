"""emmeans' contrasts, trends and joint tests, as it or broom names their columns."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from prep_adapters.adapters.exported.cells import Export, respell
from prep_adapters.adapters.exported.coefficients import Coefficients, coefficient_rows
from prep_adapters.adapters.exported.omnibus import Omnibus, omnibus_rows
from prep_adapters.adapters.exported.row_names import RowNames, read_row_names
from prep_adapters.adapters.exported.rows import (
    reconciled,
    with_adjusted_p,
    with_row_names,
)
from prep_adapters.adapters.p_values import tails_that_fit
from prep_adapters.adapters.registry import Signature, register_tables
from prep_adapters.checks.frames import free_name
from prep_adapters.core.effects import CONTRAST, Effects
from prep_adapters.core.notes import select_text
from prep_adapters.theory.arrays import Floats, fill, known

# Each name that the column of estimates can have, and what it then holds.
_EFFECT_NAMES = {
    "estimate": "difference",
    "oddsratio": "odds ratio",
    "ratio": "ratio",
    "effectsize": "standardized difference",
}
_EFFECT_NAMES |= dict.fromkeys(["emmean", "lsmean", "response", "prob", "rate"], "mean")
_ERRORS = ("se", "stderror")
_STATISTICS = ("tratio", "zratio", "statistic")
_INTERACTION = re.compile(r".+_(\w*pairwise|consec|poly|trtvsctrl\w*|eff|custom)")
_NOT_A_TEST_OF_ZERO = (
    "the statistic is not the estimate over its SE, as in an equivalence test, which "
    "asks whether an effect is small: export the test without delta="
)
_ONLY_MEANS = (
    "these are estimated means, which test nothing: export their contrasts, such as "
    "pairs(emmeans(...)), or test(..., null=)"
)


def contrasts(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read a summary of contrasts, trends or means. Its p is never used."""
    names = [respell(str(label)) for label in table.columns]
    columns = _estimate_columns(names)
    export = Export(table, {*columns, *_ERRORS, "nullvalue"})
    labels = _labels(export)
    name = select_text(
        *((export.filled(x), _EFFECT_NAMES.get(x, "coefficient")) for x in columns)
    )
    is_ratio = export.filled(*(x for x in columns if x.endswith("ratio")))
    # broom's null.value stays on the link scale.
    link_null = np.where(
        is_ratio, np.nan, export.printed("estimate", "nullvalue").value
    )
    numbers = Coefficients(
        estimate=export.printed("estimate", *columns),
        std_error=export.printed("std_error", *_ERRORS),
        statistic=export.printed("t", *_STATISTICS),
        df=export.df("df"),
        symbol=np.where(export.filled("zratio"), "z", "t"),
        is_ratio=is_ratio,
        null=fill(export.printed("estimate", "null").value, link_null),
    )
    e = coefficient_rows(numbers, labels.models(), df)
    # A mean on the response scale is tested on the link scale.
    mismatched, means = e.doubt != "", name == "mean"
    normal = e.df == np.inf
    test_alone = reconciled(
        export.size,
        t=numbers.statistic.where(~normal),
        z=numbers.statistic.where(normal),
        df=e.df,
    ).replace(note="no interval: the test is on the link scale")
    e = test_alone.where(mismatched & means, e)
    no_test = means & np.isnan(numbers.statistic.value)
    e = e.replace(
        effect_name=np.where(known(e.estimate), name, ""),
        term_type=CONTRAST,
        problem=select_text(
            (no_test, _ONLY_MEANS),
            (mismatched & ~means, _NOT_A_TEST_OF_ZERO),
            (True, e.problem),
        ),
    )
    return with_row_names(with_adjusted_p(e, _adjusted_p(export)), export, labels)


def joint_tests(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read `joint_tests`."""
    export = Export(table, {"df1", "df2", "fratio"})
    labels = read_row_names(export, ["modelterm"])
    tests = Omnibus(
        statistic=export.printed("f", "fratio"),
        df_num=export.printed("df_num", "df1").value,
        df=export.df("df2"),
        p=export.printed("p", "pvalue"),
        is_f=np.array(True),
        is_chi2=np.array(False),
    )
    return with_row_names(omnibus_rows(tests, labels, df), export, labels)


def contrast_labels(export: Export) -> RowNames:
    """Return labels whose term is the contrast. broom's own `term` names its factor."""
    labels = read_row_names(export, ["contrast", "comparison"])
    keys = {
        free_name("factor", labels.keys, "_") if name == "term" else name: values
        for name, values in labels.keys.items()
    }
    return replace(labels, keys=keys)


def _labels(export: Export) -> RowNames:
    if "contrast" in export:
        return contrast_labels(export)
    if not (parts := [name for name in export.names if _INTERACTION.fullmatch(name)]):
        return read_row_names(export, row_names=True)
    sides = zip(*(export.text(name) for name in parts), strict=True)
    term = [" : ".join(f"({x})" for x in side if x) for side in sides]
    return replace(read_row_names(export, parts), term=np.array(term, object))


def _estimate_columns(names: list[str]) -> list[str]:
    """Return the columns that may hold estimates, the one before the SE first.

    A factor can have one of their names, so none further to the left counts.
    """
    found = [x for x in names if x in _EFFECT_NAMES or x.endswith("trend")]
    error = min((names.index(x) for x in _ERRORS if x in names), default=0)
    if error and names[error - 1] in found:
        return found[found.index(names[error - 1]) :]
    return found


def _adjusted_p(export: Export) -> Floats:
    """Return the p values if they are adjusted, which only the numbers show."""
    statistic, p = export.printed("t", *_STATISTICS), export.printed("p", "pvalue")
    df = np.where(export.filled("zratio"), np.inf, export.df("df"))
    judged = known(statistic.value + p.value + df)
    # side= makes p one-sided, which is no adjustment.
    tails = tails_that_fit(statistic, p, df).values()
    unadjusted = any(fits[judged].all() for fits in tails)
    named = export.printed("p", "adjpvalue").value
    return named if unadjusted else fill(named, p.value)


def _has_estimates(table: pd.DataFrame) -> bool:
    return bool(_estimate_columns([respell(str(label)) for label in table.columns]))


def _has_adjusted_p(table: pd.DataFrame) -> bool:
    try:
        return _has_estimates(table) and bool(
            known(_adjusted_p(Export(table, _ERRORS))).any()
        )
    except ValueError:  # a cell that the roles named may never need
        return False


for _columns in (
    "se df tratio",
    "se df zratio",
    "se df lowercl uppercl",
    "se df asymplcl asympucl",
    "contrast stderror df statistic",
    "contrast stderror statistic adjpvalue",
):
    _plain = Signature(
        "emmeans", _columns.split(), contrasts, (), respell, _has_estimates
    )
    _adjusted = replace(
        _plain,
        columns=[*_plain.columns, "pvalue"],
        adjusted=["pvalue"],
        applies=_has_adjusted_p,
    )
    register_tables(_plain, _adjusted)
register_tables(
    Signature("joint_tests", ("df1", "df2", "fratio"), joint_tests, respell=respell)
)
