"""What R's statcheck found in articles, under its current or its older column names."""

import numpy as np
import pandas as pd

from prep_adapters.adapters.exported.cells import Export, respell
from prep_adapters.adapters.exported.row_names import read_row_names
from prep_adapters.adapters.exported.rows import reconciled, with_row_names
from prep_adapters.adapters.registry import Signature, register_tables
from prep_adapters.checks.rounding import Printed, propagate
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import first_text, select_text
from prep_adapters.theory.arrays import Array, fill
from prep_adapters.theory.scores import t_from_r

# Each column's current name, and its older one.
_TYPE, _VALUE = ("test_type", "statistic"), ("test_value", "value")
_P = ("reported_p", "reportedpvalue")
_VALUE_SIGN, _P_SIGN = ("test_comp", "testcomparison"), ("p_comp", "reportedcomparison")
_CHI_SQUARES = ["chi2", "q", "qb", "qw"]


@np.errstate(all="ignore")
def results(table: pd.DataFrame, alternative: str | None = None) -> Effects:
    """Read each statistic with its reported p. statcheck's own p adds nothing."""
    export = Export(table, {*_TYPE, *_VALUE, *_P, "df1", "df2"})
    kind = np.array([name.lower() for name in export.text(*_TYPE)], object)
    value = _compared(export.printed("t", *_VALUE), export.text(*_VALUE_SIGN))
    p = _compared(export.printed("p", *_P), export.text(*_P_SIGN))
    p = Printed(*np.array([0.05, 0.05, np.inf])).where(export.text(*_P_SIGN) == "ns", p)
    df_num, df = export.df("df1"), export.df("df2")
    df = np.where(kind == "f", df, fill(df, df_num))
    # "r < .1" is no estimate, but it limits t.
    r_limit = (kind == "r") & np.isinf(value.error)
    t = propagate(lambda r: t_from_r(np.clip(r, -1, 1), df), value).where(
        r_limit, value
    )
    e = reconciled(
        export.size,
        alternative,
        t=t.where((kind == "t") | r_limit),
        z=value.where(kind == "z"),
        f=value.where(kind == "f"),
        chi2=value.where(np.isin(kind, _CHI_SQUARES)),
        r=value.where((kind == "r") & ~r_limit),
        df_num=df_num,
        df=df,
        p=p,
    )
    unknown = ~np.isin(kind, ["t", "z", "f", "r", *_CHI_SQUARES])
    problem = select_text((unknown, "the test is none of t, F, Z, r, Chi2 and Q"))
    e = e.replace(problem=first_text(problem, e.problem))
    return with_row_names(e, export, read_row_names(export))


def _compared(number: Printed, sign: Array) -> Printed:
    """Return numbers as the limits that they are after "<" or ">"."""
    below = Printed(number.value, np.array(-np.inf), number.value)
    above = Printed(number.value, number.value, np.array(np.inf))
    return below.where(sign == "<", above.where(sign == ">", number))


register_tables(
    *(
        Signature("statcheck", (*names, "df1", "df2"), results, respell=respell)
        for names in zip(_TYPE, _VALUE, _VALUE_SIGN, _P, _P_SIGN, strict=True)
    )
)
