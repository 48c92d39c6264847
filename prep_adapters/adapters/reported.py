"""From a sheet's cells to the numbers that are reconciled, and on to signed rows."""

from dataclasses import replace

import numpy as np

from prep_adapters.adapters.p_values import p_rows
from prep_adapters.adapters.reconcile import reconcile
from prep_adapters.adapters.sheet import Sheet
from prep_adapters.adapters.sources import Reported
from prep_adapters.checks.errors import shown
from prep_adapters.checks.rounding import (
    MISSING,
    Printed,
    bound_zeros,
    propagate,
)
from prep_adapters.checks.typed import typed_intervals
from prep_adapters.core.effects import CHI_SQUARE, Effects
from prep_adapters.core.evidence import standard_symbol
from prep_adapters.core.notes import first_text, join_notes, select_text
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Array, Floats, fill, known
from prep_adapters.theory.scales import SCALES

SYMBOLS = {"t": "t", "z": "z", "f": "F", "chi2": CHI_SQUARE}
_NEAR_ZERO = 0.3
_EFFECTS = ("estimate", "ratio", "r", "d", "events_group", "mean_group")
_METHODS = {"t": "t test", "z": "z test", "F": "F test", CHI_SQUARE: "chi-square test"}


def typed_symbol(sheet: Sheet) -> Array:
    """Return the symbol of the statistic that each row fills in, or ""."""
    filled = {symbol: known(sheet.values(role)) for role, symbol in SYMBOLS.items()}
    return select_text(*((bool(rows.all()) or rows, x) for x, rows in filled.items()))


def reported(sheet: Sheet) -> Reported:
    """Return what each row reports, but for its estimate. Limits are as typed."""
    assert sheet.table is not None
    symbol, statistic = typed_symbol(sheet), MISSING
    for role in SYMBOLS:
        statistic = sheet.printed(role).where(known(sheet.values(role)), statistic)
    df, df_num = sheet.values("df"), sheet.values("df_num")
    # Chi-square has one df, which a sheet may keep in either column.
    df_num = np.where(symbol == CHI_SQUARE, fill(df_num, df), df_num)
    if np.any(as_chi_square := (symbol == "F") & (df == np.inf)):
        statistic = propagate(
            lambda f: np.where(as_chi_square, f * df_num, f), statistic
        )
    df = fill(
        df,
        np.where(
            symbol == "F",
            np.nan,
            designs.df_from_n(sheet.implied_design(), sheet.size()),
        ),
    )
    level = fill(sheet.values("ci_level"), 0.95)
    limits = [sheet.printed("ci_low"), sheet.printed("ci_high")]
    if "ci" in sheet:
        name = f"ci={shown(sheet.roles['ci'])}"
        pairs = typed_intervals(
            sheet.cells("ci"), name, level.flat[0] if level.size else 0.95
        )
        limits = [
            x.where(known(x.value), other)
            for x, other in zip(pairs, limits, strict=True)
        ]
    std_error = sheet.printed("std_error")
    p_alone = (
        np.isnan(statistic.value) & np.isnan(limits[0].value) & ~(std_error.value > 0)
    )
    # A sheet's df_num is for its F and chi-square rows, and for those with only a p.
    has_effect = np.any(
        np.broadcast_arrays(*(known(sheet.values(x)) for x in _EFFECTS)), axis=0
    )
    has_numerator = (
        (symbol == "F") | (symbol == CHI_SQUARE) | ((symbol == "") & ~has_effect)
    )
    return Reported(
        len(sheet.table),
        statistic=statistic,
        df=np.where((symbol == "z") | (symbol == CHI_SQUARE), np.inf, df),
        df_num=np.where(has_numerator, df_num, np.nan),
        n=sheet.size(),
        std_error=std_error,
        low=limits[0],
        high=limits[1],
        level=level,
        p=_two_sided(bound_zeros(sheet.printed("p"), p_alone), sheet.tails),
        may_be_one_sided=sheet.tails == "",
    )


def reconcile_and_sign(
    sheet: Sheet, tests: Reported, estimate: Printed = MISSING, scale: str = "linear"
) -> Effects:
    """Reconcile the rows' numbers with their estimates, and give each its direction."""
    printed = [estimate, tests.low, tests.high]
    if known(tests.low.value).any():
        printed = _with_lost_zeros(sheet, printed)
    effect, low, high = (propagate(SCALES[scale].to_working, x) for x in printed)
    tests = replace(tests, effect=effect, low=low, high=high, scale=scale)
    e, unlogged = reconcile(tests)
    of_test = np.where(known(e.df_num), np.nan, np.sign(tests.statistic.value))
    # Papers often print t or d without its sign, so a minus on either is believed. A
    # positive d is then negated. Any other such estimate loses its interval.
    opposed = (effect.value > 0) & (of_test < 0)
    suspect = opposed & (scale != "d")
    negated = opposed & (scale == "d")
    trusted = (np.abs(effect.value) > 0) & ~(unlogged | opposed)
    sign = np.where(trusted, np.sign(effect.value), of_test)
    # An estimate that rounds to no effect shows no sign, and near z = 0 needs none.
    near_zero = (e.z == 0) | (known(e.std_error) & (e.z < _NEAR_ZERO))
    sign = fill(sign, np.where((effect.value == 0) & near_zero, 0, np.nan))
    tail = _one_sided(sheet, sign)
    sign = np.where(e.df_num > 1, np.nan, fill(sign, tail.z))

    symbol = typed_symbol(sheet)
    without_df = np.isnan(tests.df) & ~np.isfinite(e.df)
    t_as_z = (symbol == "t") & without_df & (e.df == np.inf) & (sheet.problem == "")
    blank_df = (symbol == "F") | (t_as_z & np.isnan(tests.p.value) & ("df" in sheet))
    return e.replace(
        method=select_text(
            *((symbol == name, method) for name, method in _METHODS.items()),
            (
                known(e.std_error),
                select_text((e.df < np.inf, "t test"), (True, "z test")),
            ),
            (True, "p value"),
        ),
        estimate=np.where(negated, -estimate.value, estimate.value),
        std_error=np.where(suspect, np.nan, e.std_error),
        scale=select_text((np.isnan(sign), "unsigned"), (True, scale)),
        z=np.where(sign < 0, -e.z, e.z),
        statistic=np.where((sign < 0) & np.isnan(e.df_num), -e.statistic, e.statistic),
        statistic_name=select_text(
            (symbol == "t", "t"), (True, standard_symbol(e.df, e.df_num))
        ),
        note=join_notes(
            select_text(
                (t_as_z & (e.z < 0.99 * e.statistic), "no df was given, so p is used"),
                (t_as_z, "no df was given, so t is read as z"),
            ),
            select_text((negated, "d is given the sign of its statistic")),
            select_text(
                (
                    suspect,
                    "the estimate and the statistic differ in sign: look for a lost "
                    "minus, and give ratios as ratio=",
                )
            ),
            e.note,
            tail.note,
        ),
        problem=first_text(
            select_text(
                (blank_df & without_df, "the statistic has no df"),
                (
                    ((symbol == "F") | (symbol == CHI_SQUARE)) & np.isnan(e.df_num),
                    "the statistic has no numerator df",
                ),
                (
                    np.isnan(e.z) & (tests.std_error.value == 0),
                    "the standard error is 0",
                ),
                (np.isnan(e.statistic), tail.problem),
            ),
            e.problem,
        ),
    )


def _with_lost_zeros(sheet: Sheet, numbers: list[Printed]) -> list[Printed]:
    """Give back the last zeros that an estimate and its limits lost as floats.

    The three are printed to the same decimals, so 1.0 beside 1.02 was 1.00.
    """
    errors = np.array(np.broadcast_arrays(*(number.error for number in numbers)))
    finest = np.fmin.reduce(np.where(errors > 0, errors, np.nan))
    roles = (_EFFECTS, ["ci_low"], ["ci_high"])
    return [
        Printed.of(x.value, finest).where(x.error > finest, x)
        if sheet.floats.intersection(role)
        else x
        for x, role in zip(numbers, roles, strict=True)
    ]


def _two_sided(p: Printed, tails: Array) -> Printed:
    """Return each p as it would be for both tails."""
    if not (one_sided := (tails != "") & (tails != "two-sided")).any():
        return p
    doubled = propagate(lambda x: 2 * np.where(p.value > 0.5, 1 - x, x), p)
    # A one-sided p above a limit, or below one over .5, could be far into either tail.
    vague = np.isposinf(p.high) | (np.isneginf(p.low) & (p.value > 0.5))
    anything = Printed(np.array(0.0), np.array(0.0), np.array(np.inf))
    return anything.where(vague, doubled).where(one_sided, p)


def _one_sided(sheet: Sheet, sign: Floats) -> Effects:
    """Return what the tail tested adds: a direction as `z`, a note, or a problem."""
    if not np.count_nonzero(sheet.tails):
        return Effects()
    p = sheet.values("p")
    # A positive number may be a ratio or a size, which cannot contradict the tail.
    negative = np.where(sign < 0, sign, np.nan)
    rows = p_rows(
        p, first_text(sheet.tails, "two-sided"), sign=negative, continuous=True
    )
    direction = np.where(
        (rows.scale == "linear") & known(p), np.copysign(1, rows.z), np.nan
    )
    return Effects(
        z=direction, note=select_text((p > 0, rows.note)), problem=rows.problem
    )
