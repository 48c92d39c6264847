"""R's own matrices, as write.csv saves them: of stats, survival, nlme and lmerTest."""

from dataclasses import replace

import numpy as np
import pandas as pd

from prep_adapters.adapters.exported.cells import Export, respell
from prep_adapters.adapters.exported.coefficients import (
    ANCILLARY,
    Coefficients,
    coefficient_rows,
)
from prep_adapters.adapters.exported.omnibus import (
    Omnibus,
    largest_model_df,
    omnibus_rows,
)
from prep_adapters.adapters.exported.row_names import RowNames, read_row_names
from prep_adapters.adapters.exported.rows import untested, with_row_names
from prep_adapters.adapters.exported.tukey import tukey_rows
from prep_adapters.adapters.registry import (
    ASSUMPTION,
    Adapter,
    Signature,
    register_tables,
)
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import select_text
from prep_adapters.core.terms import matches
from prep_adapters.theory.arrays import Floats, Mask, fill

_ESTIMATES = ("estimate", "coef", "value")
_ERRORS = ("robustse", "stderror", "secoef")
_STATISTICS = ("tvalue", "zvalue", "z")
_P = ("prt", "prz", "pvalue")
_F = ("fvalue", "f")
_CHI2 = ("chisq", "lrchisq", "lrt", "lratio", "deviance")
_P_OF_F, _P_OF_CHI2 = ("prf",), ("prchisq", "prchi")
_ANOVA = {*_F, *_CHI2, *_P_OF_F, *_P_OF_CHI2, "df", "numdf", "resdf", "residdf"}
_ANOVA |= {"sumsq", "meansq", "rss", "loglik", "npar", "#df"}
_TUKEY = ("diff", "lwr", "upr", "padj")
_LEVENE = f"this is Levene's test, so {ASSUMPTION.removesuffix('.')}"
# survreg's and mgcv's scales, and the cut points of MASS's polr.
_NOT_AN_EFFECT = r"^(Log\((scale|theta)\)|\(phi\).*|[^|()]+\|[^|()]+)$"


def coefficients(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read `coef(summary(fit))`."""
    export = Export(
        table, {*_ESTIMATES, *_ERRORS, *_STATISTICS, *_P}, clean=without_dot
    )
    labels = read_row_names(export, row_names=True)
    numbers = Coefficients(
        estimate=export.printed("estimate", *_ESTIMATES),
        std_error=export.printed("std_error", *_ERRORS),
        statistic=export.printed("t", *_STATISTICS),
        p=export.printed("p", *_P),
        df=export.df("df"),
        # People add a normal p to lme4's t, and that p says how they tested it.
        symbol=np.where(export.filled("tvalue") & (export.text("prz") == ""), "t", "z"),
    )
    e = coefficient_rows(numbers, labels.models(), df)
    hazards = export.filled("secoef") & (e.scale != "ratio")
    e = e.replace(effect_name=np.where(hazards, "log hazard ratio", e.effect_name))
    return with_row_names(
        untested(e, (is_ancillary(labels), ANCILLARY)), export, labels
    )


def anova(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read `anova` of one model or several, `summary(aov)`, and car's `Anova`."""
    export = Export(table, _ANOVA, clean=without_dot)
    labels = read_row_names(export, row_names=True)
    is_chi2 = (export.text(*_P_OF_CHI2) != "") | export.filled("lratio")
    residual_df = largest_model_df(export.df("resdf", "residdf"), labels)
    df_num = export.printed("t", "numdf", "chidf", "df").value
    if "lratio" in export:  # nlme prints each model's own df, and not their difference
        df_num = np.where(
            export.filled("lratio"), np.diff(df_num, prepend=np.nan), np.nan
        )
    tests = Omnibus(
        statistic=export.printed("t", *_CHI2).where(is_chi2, export.printed("f", *_F)),
        # R's differences are negative if the largest model came first.
        df_num=np.abs(df_num),
        df=fill(export.df("dendf", "dfres"), residual_df),
        p=export.printed("p", *_P_OF_F, *_P_OF_CHI2, "pvalue"),
        is_f=~is_chi2,
        is_chi2=is_chi2,
    )
    e = omnibus_rows(tests, labels, df)
    e = e.replace(problem=np.where(_is_levene(export, labels), _LEVENE, e.problem))
    if not any(labels.term) and not export.filled(*_F, *_CHI2).all():
        count = pd.Series(export.layout).eq(False).groupby(labels.groups()).cumsum()
        names = select_text((~export.layout, [f"model {at}" for at in count]))
        labels = replace(labels, term=names)
    return with_row_names(e, export, labels)


def _is_levene(export: Export, labels: RowNames) -> Mask:
    """Mark the rows of car's `leveneTest`: "group" and a blank, with nothing but F."""
    bare = ~export.filled("sumsq", "meansq", "rss", "numdf", "f", *_CHI2)
    only_group = set(labels.term[bare]) - {""} == {"group"}
    return np.asarray(bare & only_group)


def tukey(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read one factor's matrix from `TukeyHSD`."""
    export = Export(table, _TUKEY)
    return tukey_rows(export, read_row_names(export, row_names=True), _TUKEY, df)


def is_ancillary(labels: RowNames) -> Mask:
    """Mark the parameters that R lists among the coefficients, though they are none."""
    return matches(labels.term, _NOT_AN_EFFECT)


def without_dot(cell: str) -> str:
    """Return a cell without the dot that R prints after a p between .05 and .1."""
    return cell.strip().removesuffix(" .")


def _kind(name: str, columns: str, read: Adapter) -> Signature:
    return Signature(f"R's {name}", columns.split(), read, respell=respell)


# Three columns at most, so that a Python library that borrows R's names outranks these.
register_tables(
    _kind("summary", "estimate stderror tvalue", coefficients),
    _kind("summary", "estimate stderror zvalue", coefficients),
    _kind("summary", "value stderror tvalue", coefficients),
    _kind("coxph", "coef secoef prz", coefficients),
    _kind("anova", "df fvalue prf", anova),
    _kind("anova", "df f prf", anova),
    _kind("anova", "numdf fvalue pvalue", anova),
    _kind("anova", "df lratio pvalue", anova),
    _kind("anova", "resdf df prf", anova),
    _kind("anova", "residdf df prf", anova),
    _kind("anova", "numdf dendf prf", anova),
    _kind("anova", "dfres df prf", anova),
    *(_kind("anova", f"df {x} {p}", anova) for x in _CHI2 for p in _P_OF_CHI2),
    _kind("TukeyHSD", "diff lwr padj", tukey),
)
