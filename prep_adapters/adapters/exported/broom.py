"""The tables of broom's and broom.mixed's `tidy`, alone or stacked with each other."""

from dataclasses import replace

import numpy as np
import pandas as pd

from prep_adapters.adapters.exported import htest
from prep_adapters.adapters.exported.base_r import is_ancillary, without_dot
from prep_adapters.adapters.exported.cells import Export
from prep_adapters.adapters.exported.coefficients import (
    ANCILLARY,
    Coefficients,
    coefficient_rows,
)
from prep_adapters.adapters.exported.emmeans import contrast_labels
from prep_adapters.adapters.exported.omnibus import (
    Omnibus,
    largest_model_df,
    omnibus_rows,
)
from prep_adapters.adapters.exported.row_names import RowNames, read_row_names
from prep_adapters.adapters.exported.rows import (
    untested,
    with_adjusted_p,
    with_row_names,
)
from prep_adapters.adapters.exported.tukey import tukey_rows
from prep_adapters.adapters.p_values import p_fits
from prep_adapters.adapters.registry import Adapter, Signature, register_tables
from prep_adapters.checks.rounding import propagate
from prep_adapters.core.effects import CONTRAST, Effects
from prep_adapters.core.notes import join_notes, select_text
from prep_adapters.theory.arrays import Floats, Mask, fill, known

_NUMBERS = htest.COLUMNS | {"stderror", "nullvalue", "df", "dfresidual", "resdf"}
_NUMBERS |= {"sumsq", "npar", "loglik", "conflow", "confhigh"}
_TUKEY = ("estimate", "conflow", "confhigh", "adjpvalue")
_MIXED_EFFECTS = {"fixed", "ran_pars", "ran_vals", "ran_coefs"}


def tidied(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read each row as a coefficient, a single test or a line of an ANOVA table."""
    export = Export(table, _NUMBERS, clean=without_dot)
    labels = _labels(export)
    has_df = export.filled("df", "numdf", "dfresidual", "resdf", "npar")
    coefficient = export.filled("stderror") | (("stderror" in export) & ~has_df)
    single = (export.text("method") != "") & ~export.filled("stderror", "df")
    single &= export.filled("parameter") | (export.text("pvalue") != "")
    coefficient &= ~single
    e = Effects()
    if (rows := ~coefficient & ~single).any():
        e = _anova(export, labels, df).where(rows, e)
    if coefficient.any():
        e = _coefficients(export, labels, df).where(coefficient, e)
    if (rows := coefficient & _is_linear_hypothesis(export)).any():
        e = _linear_hypotheses(export, labels, df).where(rows, e)
    if single.any():
        e = htest.htest_rows(export).where(single, e)
    adjusted = export.printed("p", "adjpvalue", "padj", "padjusted").value
    return with_row_names(with_adjusted_p(e, adjusted), export, labels)


def tukey(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read `tidy(TukeyHSD(...))`."""
    export = Export(table, {"nullvalue", *_TUKEY})
    return tukey_rows(export, contrast_labels(export), _TUKEY, df)


def _labels(export: Export) -> RowNames:
    if _MIXED_EFFECTS.isdisjoint(export.text("effect")):
        return read_row_names(export, row_names="stderror" in export)
    # broom.mixed's `group` is the grouping factor of a random effect, and no key.
    labels = read_row_names(export, skip=["effect", "group"])
    group = export.text("group")
    random = (export.text("effect") != "fixed") & (group != "")
    return replace(
        labels, term=np.where(random, group + ": " + labels.term, labels.term)
    )


def _coefficients(export: Export, labels: RowNames, df: Floats | None) -> Effects:
    # An exponentiated table does not say so. broom then leaves std.error on the log
    # scale, and broom.mixed multiplies it by the ratio. Limits may be profile limits.
    numbers = Coefficients(
        estimate=export.printed("estimate", "estimate"),
        std_error=export.printed("std_error", "robustse", "stderror"),
        statistic=export.printed("t", "statistic").where(export.filled("stderror")),
        p=export.printed("p", "pvalue"),
        df=export.df("df"),
        null=export.printed("estimate", "null", "nullvalue").value,
    )
    effect = export.text("effect")
    ancillary = (effect == "ran_pars") | (export.text("coeftype") == "scale")
    return untested(
        coefficient_rows(numbers, labels.models(), df),
        (ancillary | is_ancillary(labels), ANCILLARY),
        ((effect == "ran_vals") | (effect == "ran_coefs"), "a predicted random effect"),
    )


def _is_linear_hypothesis(export: Export) -> Mask:
    """Mark the rows of car's `linearHypothesis`, whose `df` count its constraints."""
    if not (rows := export.filled("nullvalue") & export.filled("df")).any():
        return rows
    statistic, p = export.printed("t", "statistic"), export.printed("p", "pvalue")
    df = export.df("df")
    chi2 = p_fits(statistic, p, np.inf, df) & ~p_fits(statistic, p, df)
    return np.asarray(rows & (export.filled("dfresidual") | chi2))


def _linear_hypotheses(export: Export, labels: RowNames, df: Floats | None) -> Effects:
    """Test each constraint by its `estimate`, which is its distance from the null."""
    distance = export.printed("estimate", "estimate")
    null = export.printed("estimate", "nullvalue").value
    joint, p = export.printed("t", "statistic"), export.printed("p", "pvalue")
    constraints, residual_df = export.df("df"), export.df("dfresidual")
    is_chi2 = p_fits(joint, p, np.inf, constraints)
    is_chi2 &= ~p_fits(joint, p, residual_df, constraints)
    alone = constraints == 1
    t = propagate(lambda x: np.sign(distance.value) * np.sqrt(x), abs(joint))
    numbers = Coefficients(
        estimate=propagate(lambda x: x + null, distance),
        std_error=export.printed("std_error", "stderror"),
        statistic=t.where(alone),
        p=p.where(alone),
        df=residual_df,
        symbol=np.where(is_chi2, "z", "t"),
        is_ratio=0,
        null=null,
    )
    e = coefficient_rows(numbers, labels.models(), df)
    note = select_text((~alone, "tested alone: the table's own p is for a joint test"))
    return e.replace(term_type=CONTRAST, note=join_notes(note, e.note))


def _anova(export: Export, labels: RowNames, df: Floats | None) -> Effects:
    residual_df = export.df("dfresidual", "resdf")
    error_df = export.df("dendf", "dfres")
    statistic = export.printed("t", "statistic", "lrt")
    deviance = np.isnan(statistic.value) & export.filled("df")
    tests = Omnibus(
        statistic=export.printed("t", "deviance").where(deviance, statistic),
        df_num=np.abs(export.printed("t", "numdf", "chidf", "df").value),
        df=fill(error_df, largest_model_df(residual_df, labels)),
        p=export.printed("p", "pvalue"),
        is_f=known(error_df) | export.filled("sumsq"),
        is_chi2=deviance,
    )
    return omnibus_rows(tests, labels, df)


def _keeping_dots(name: str) -> str:
    """Respell a name, keeping the dots that tell broom's from other programs'."""
    return name.strip().lower()


def _has_statistic(table: pd.DataFrame) -> bool:
    names = {_keeping_dots(str(label)) for label in table.columns}
    return not names.isdisjoint(["statistic", "deviance"])


def _kind(columns: str, read: Adapter = tidied) -> Signature:
    return Signature("broom's tidy", columns.split(), read, respell=_keeping_dots)


# Three columns each, so that the contrasts of emmeans, which have these too, go there.
register_tables(
    _kind("estimate std.error statistic"),
    _kind("method statistic p.value"),
    _kind("method alternative p.value"),
    _kind("estimate conf.low adj.p.value", tukey),
    *(
        replace(_kind(f"term {name} p.value"), applies=_has_statistic)
        for name in ("df", "num.df", "numdf")
    ),
)
