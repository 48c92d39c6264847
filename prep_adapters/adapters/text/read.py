"""Read the results in a text into the tidy table."""

import os
import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.hints import apply_hints
from prep_adapters.adapters.roles import read_roles
from prep_adapters.adapters.sheet import Sheet
from prep_adapters.checks.errors import shown
from prep_adapters.checks.frames import texts
from prep_adapters.checks.limits import MAX_TEXT, check_limit
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.effects import Effects
from prep_adapters.core.evidence import complete
from prep_adapters.core.notes import first_text, join_notes, select_text
from prep_adapters.core.options import explains
from prep_adapters.core.prediction import Prediction
from prep_adapters.core.scenario import DEFAULT, Level, PriorLike, Scenario
from prep_adapters.core.table import write_table
from prep_adapters.theory.arrays import Array, Mask, known

# A sheet takes these roles only with their companions, even if no row fills those.
_ALWAYS = ["p", "df", "df_num", "estimate", "effect_name", "term"]
# Each other column costs time, and so is there only if a row fills it.
_IF_FILLED = ["t", "z", "f", "chi2", "r", "d", "ratio", "std_error", "n"]
_IF_FILLED += ["ci_low", "ci_high", "ci_level"]
# The part of a note that names an option of `tidy`, as in ": give a ratio as ratio=".
_ADVICE = re.compile(r"[:,] [^:;,]*\w=[^:;]*")


@explains()
def read_text(
    text: "str | Iterable[str] | Mapping[Any, str] | pd.Series[Any]",
    *,
    n_ratio: Numbers = 1,
    realization_variance: Numbers = 0,
    prior: PriorLike = None,
    level: Level = 0.95,
) -> pd.DataFrame:
    """Return the statistical results in a text as the tidy table.

    It reads t, F, r, z and chi-square; a named estimate with its standard error or
    limits; odds, risk and hazard ratios with limits; and a p that stands alone.
    Thresholds, formulas and reference lists are not results. "p <" gives a lower bound.
    Alone, "p >", "ns" and an adjusted p give no p_rep, nor does an assumption check
    or a test of equivalence.

    Parameters
    ----------
    text : str, or list, dict or Series of str
        Up to ten million characters each. Missing values are skipped.

    Returns
    -------
    DataFrame
        One row per result, in reading order. `term` is the words that lead up to it,
        `text` the result as printed, `p_reported` its p, and `consistent` whether that
        p fits the other numbers. `sentence` is the result with up to 250 characters of
        its sentence on each side. Several texts are told apart by `source`, which holds
        each one's position or label.

    Examples
    --------
    >>> import prep_adapters as prep
    >>> table = prep.read_text(
    ...     "Sleep helped, t(28) = 2.50, p = .019. So did naps (OR 2.1, 95% CI 1.2-3.7)"
    ...     " but not coffee (p = .31)."
    ... )
    >>> table[["term", "p_reported", "consistent", "p_rep"]].round(2)
                             term p_reported  consistent  p_rep
    0                Sleep helped       .019        True   0.95
    1                 So did naps                   <NA>   0.97
    2  So did naps … but not coffee        .31        <NA>   0.76
    """
    scenario = DEFAULT.updated(
        n_ratio=n_ratio,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
    )
    if isinstance(text, str):
        return results_table(read_rows(text), None, scenario)
    rows, sources = [], []
    for label, one in members_of(text, "text", "a string"):
        if isinstance(one, str):
            found = read_rows(one)
            rows += found
            sources += [label] * len(found)
        elif not (pd.api.types.is_scalar(one) and pd.isna(one)):
            raise TypeError(
                f"text must hold strings, got {shown(one)} at {shown(label)}. For "
                "files, use read_paper."
            )
    return results_table(rows, sources, scenario)


def members_of(given: Any, name: str, one: str) -> list[tuple[Hashable, Any]]:
    """Return the members of a collection, each with its label or else its position."""
    if isinstance(given, pd.Series | Mapping):
        return list(given.items())
    if isinstance(given, pd.DataFrame) or not pd.api.types.is_list_like(given):
        mend = " For a file, use read_paper." if isinstance(given, os.PathLike) else ""
        raise TypeError(
            f"{name} must be {one}, or a list or Series of them, got a "
            f"{type(given).__name__}.{mend}"
        )
    return list(enumerate(given))


def read_rows(text: str) -> list[dict[str, Any]]:
    """Return a row of cells for each result in one text."""
    # Compiling the patterns would slow every import of the package.
    from prep_adapters.adapters.text.findings import rows_of

    check_limit(len(text), MAX_TEXT, "characters", "Split the text into parts.")
    return list(rows_of(text))


def results_table(
    rows: list[dict[str, Any]], sources: list[Hashable] | None, scenario: Scenario
) -> pd.DataFrame:
    """Return the tidy table of these rows, each of which came from its source."""

    def column(name: str, missing: object = "") -> Array:
        return np.array([row.get(name, missing) for row in rows], object)

    filled = set().union(*rows)
    roles = _ALWAYS + [role for role in _IF_FILLED if role in filled]
    cells = np.column_stack([column(role, None) for role in roles])
    table = pd.DataFrame(cells, columns=pd.Index(roles, dtype=object), dtype=object)
    sheet = Sheet(table, {role: role for role in roles})
    e = read_roles(sheet, column("alternative"), verdicts=True)
    fits, one_sided = e.detail("consistent"), e.detail("one_sided") == 1
    fits = np.where(one_sided & ~column("said_one_sided").astype(bool), 0, fits)
    e = apply_hints(e.replace(details={}), sheet, df_is_used=True)
    e = _with_statistic_shown(e, column("symbol"), column("shown", np.nan))
    e = _without_direction(e).where(column("unsigned").astype(bool), e)
    problem = first_text(column("problem"), _for_text(e.problem))
    scored = ~problem.astype(bool)
    e = e.replace(
        keys={} if sources is None else {"source": pd.Series(sources).array},
        note=select_text((scored, join_notes(_for_text(e.note), column("note")))),
        doubt=select_text((scored, _for_text(e.doubt))),
        problem=problem,
    )
    added = {
        "text": column("text"),
        "p_reported": column("p_reported"),
        "consistent": pd.array(np.broadcast_to(fits, len(rows)), "boolean"),
        "sentence": column("sentence"),
    }
    e = _with_printed_statistic(complete(e), e, column("problem") != "")
    return write_table(Prediction.of(e, scenario), added)


def _for_text(notes: Array) -> Array:
    """Return notes without their advice on how to name a sheet's columns."""
    return texts([_ADVICE.sub("", note) for note in notes.flat])


def _with_statistic_shown(e: Effects, symbol: Array, statistic: Array) -> Effects:
    """Show the statistics, such as U, of the rows that are scored by their p."""
    shown = e.replace(statistic=statistic.astype(float), statistic_name=symbol)
    return shown.where(symbol != "", e)


def _with_printed_statistic(e: Effects, printed: Effects, rows: Mask) -> Effects:
    """Keep the statistic of a test that gets no p_rep, such as an assumption check."""
    kept = e.replace(statistic=printed.statistic, statistic_name=printed.statistic_name)
    return kept.where(rows & known(printed.statistic), e)


def _without_direction(e: Effects) -> Effects:
    return e.replace(
        scale="unsigned",
        z=np.abs(e.z),
        statistic=np.abs(e.statistic),
        estimate=None,
        std_error=None,
        effect_name=None,
    )
