"""The two ways in for results from elsewhere: as our table, or added to yours."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, Unpack, cast

import numpy as np
import pandas as pd

from prep_adapters.adapters.hints import HINTS
from prep_adapters.adapters.other_frames import to_pandas, with_columns
from prep_adapters.adapters.reading import (
    is_several,
    read_own_table,
    read_result,
    read_several,
)
from prep_adapters.adapters.sheet import ROLE_HELP, Roles
from prep_adapters.checks.errors import suggestion
from prep_adapters.checks.frames import Names, by_label, check_frame
from prep_adapters.checks.numbers import Alternative, Numbers, read_alternative
from prep_adapters.core.effects import NO_RESULT
from prep_adapters.core.index_labels import is_text
from prep_adapters.core.options import explains
from prep_adapters.core.ownership import ROLES_ATTRIBUTE, OurColumns, table_kind
from prep_adapters.core.prediction import Prediction
from prep_adapters.core.scenario import KEEP, Keep, Level, PriorLike
from prep_adapters.core.table import Table, write_table

_Verb = TypeVar("_Verb", bound=Callable[..., Any])
_Frame = TypeVar("_Frame")
_ALTERNATIVE = {
    "alternative": """str, optional
    The tail that was tested, for results that do not show it: "two-sided",
    "one-sided", "greater" or "less". A `p` column is two-sided by default."""
}


def _takes_roles(verb: _Verb) -> _Verb:
    """Show each role in a verb's signature and help, in place of `**roles`."""
    signature = inspect.signature(verb)
    own = [x for x in signature.parameters.values() if x.kind != x.VAR_KEYWORD]
    roles = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
        for name in Roles.__annotations__
    ]
    verb.__signature__ = signature.replace(parameters=[*own, *roles])  # type: ignore[attr-defined]
    verb.__doc__ = (verb.__doc__ or "").replace(
        "\n\nReturns\n", f"\n{ROLE_HELP}\n\nReturns\n"
    )
    return verb


@_takes_roles
@explains(_ALTERNATIVE)
def tidy(
    result: object,
    alternative: Alternative | None = None,
    *,
    keep: Names = None,
    n_ratio: "Numbers | Keep" = KEEP,
    realization_variance: "Numbers | Keep" = KEEP,
    prior: PriorLike | Keep = KEEP,
    level: Level | Keep = KEEP,
    **roles: Unpack[Roles],
) -> pd.DataFrame:
    """Return a result as the tidy table, with p_rep and the replication interval.

    Parameters
    ----------
    result : object
        A fit, test or table from statsmodels, scipy, pingouin or another supported
        program; any table, given its columns' roles; or a list, dict or Series of
        these, which are stacked and labelled in a `source` column.
    keep : column name or list, optional
        Columns of yours to keep. They lead the table, and reports show them.

    Returns
    -------
    DataFrame
        One row per effect. An index of text becomes `term`, a MultiIndex becomes keys
        and `term`, and any other index is kept.

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> import prep_adapters as prep
    >>> data = sm.datasets.spector.load_pandas().data
    >>> fit = sm.OLS.from_formula("GRADE ~ GPA + TUCE + PSI", data).fit()
    >>> prep.tidy(fit)[["term", "estimate", "ri_low", "ri_high", "p_rep"]].round(3)
            term  estimate  ri_low  ri_high  p_rep
    0  Intercept    -1.498  -3.016    0.020  0.970
    1        GPA     0.464  -0.005    0.933  0.970
    2       TUCE     0.010  -0.046    0.067  0.647
    3        PSI     0.379  -0.025    0.782  0.964
    """
    given = given_roles("tidy", {**roles}, alternative=alternative, keep=keep)
    options = _aligned(
        result, n_ratio=n_ratio, realization_variance=realization_variance
    )
    options |= {"prior": prior, "level": level}
    if _is_ours(result) and given.keys() <= set(HINTS) - {"keep"}:
        table = read_own_table(result, "tidy", given)
        return write_table(table.predict(**options), onto=table)
    read = read_several if is_several(result) else read_result
    effects, scenario = read(result, given)
    found = write_table(Prediction.of(effects, scenario.updated(**options)))
    results = effects.term_type != NO_RESULT
    return (
        found if results.all() else found[np.broadcast_to(results, len(found))].copy()
    )


@_takes_roles
@explains(_ALTERNATIVE)
def add(
    table: _Frame,
    *,
    alternative: Alternative | None = None,
    n_ratio: "Numbers | Keep" = KEEP,
    realization_variance: "Numbers | Keep" = KEEP,
    prior: PriorLike | Keep = KEEP,
    level: Level | Keep = KEEP,
    **roles: Unpack[Roles],
) -> _Frame:
    """Return your table with `p_rep`, `ri_low`, `ri_high` and `note` on the end.

    Your rows, index, columns and dtypes come back as they were. If you already have
    a column of one of those names, the new one gets the suffix `_prep`. A scenario
    other than the default is recorded in further columns, as is `bound` if any p_rep
    is only a lower bound. The result can go on to any verb or report.

    Parameters
    ----------
    table : pandas, Polars or Arrow table
        A table from a supported program, or any other, given its columns' roles.

    Returns
    -------
    table
        Of the kind that was given.

    Examples
    --------
    >>> import pandas as pd
    >>> import prep_adapters as prep
    >>> report = pd.DataFrame({"metric": ["clicks", "sales"], "p": [".05", "<.001"]})
    >>> report.pipe(prep.add, p="p")[["metric", "p", "p_rep"]].round(3)
       metric      p  p_rep
    0  clicks    .05  0.917
    1   sales  <.001  0.990
    """
    given = given_roles("add", {**roles}, alternative=alternative)
    frame = check_frame(to_pandas(table), "add")
    options = _aligned(
        frame, n_ratio=n_ratio, realization_variance=realization_variance
    )
    effects, recorded = read_result(frame, given)
    scenario = recorded.updated(**options, prior=prior, level=level)
    # None of the frame's columns is ours to replace, even if we wrote it before.
    theirs = Table(OurColumns(frame, "added", {}, {}), effects, recorded)
    result = write_table(Prediction.of(effects, scenario), onto=theirs)
    if frame is not table:
        return cast(_Frame, with_columns(table, result.iloc[:, frame.shape[1] :]))
    _note_roles(result, given)
    return cast(_Frame, result)


def given_roles(verb: str, roles: dict[str, Any], **options: Any) -> dict[str, Any]:
    """Return the roles and options that were really given, checked."""
    if unknown := roles.keys() - Roles.__annotations__.keys():
        name = min(unknown)
        hint = suggestion(name, [*Roles.__annotations__, "n_ratio", "prior", "level"])
        raise TypeError(f"{verb} has no option {name}=.{hint}")
    given = {
        name: value for name, value in (roles | options).items() if value is not None
    }
    if "design" in given and "d_se" in given:
        raise TypeError("Give d_se= or design=, not both.")
    if "alternative" in given:
        given["alternative"] = read_alternative(given["alternative"])
    return given


def _aligned(result: object, **options: Any) -> dict[str, Any]:
    """Match any Series among the options to a table's own index."""
    for name, values in options.items():
        if isinstance(values, pd.Series) and isinstance(result, pd.DataFrame):
            options[name] = by_label(values, name, result.index).to_numpy()
    return options


def _is_ours(result: object) -> bool:
    """Tell whether `result` is a tidy table whose index `tidy` would keep."""
    if not isinstance(result, pd.DataFrame) or table_kind(result) != "tidy":
        return False
    keeps_index = result.index.nlevels == 1 and not is_text(result.index)
    return keeps_index and OurColumns.of(result).is_tidy


def _note_roles(table: pd.DataFrame, roles: Mapping[str, Any]) -> None:
    """Note the roles in `attrs`, so that later verbs can read the same columns."""
    plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in roles.items()}
    # Parquet stores attrs as JSON, and would fail on a label such as a date.
    if plain and all(isinstance(value, str | int | float) for value in plain.values()):
        earlier = (
            table.attrs.get(ROLES_ATTRIBUTE, {}) if plain.keys() <= set(HINTS) else {}
        )
        table.attrs[ROLES_ATTRIBUTE] = earlier | plain
