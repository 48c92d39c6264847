"""Read any table, given which of its columns is which.

Each row is read by the kind of effect that it fills in, so a sheet may mix them.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from prep_adapters.adapters.reported import reconcile_and_sign, reported, typed_symbol
from prep_adapters.adapters.role_checks import check_roles
from prep_adapters.adapters.sheet import Sheet
from prep_adapters.adapters.sources import Reported
from prep_adapters.checks.rounding import Printed, propagate, rounding_error
from prep_adapters.core import standard_tests
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import first_text, join_notes, select_text
from prep_adapters.theory import cohens_d, designs
from prep_adapters.theory.arrays import NAN, Floats, Mask, fill, known
from prep_adapters.theory.scores import t_from_r, t_from_z, z_from_p, z_from_t

# How much larger d is, for the same t and n, in groups of four to one.
_UNEQUAL = 1.25
# No result with a star is weaker than this t.
_LEAST_STARRED = 1.2
_SUMMARIES = ("mean_group", "mean_reference", "sd_group", "sd_reference")


@np.errstate(all="ignore")
def read_roles(
    sheet: Sheet, alternative: Any = None, *, verdicts: bool = False
) -> Effects:
    """Return a table's rows. `alternative` is the tail tested, or each row's, or "".

    With `verdicts`, two details say whether each p is `consistent` with the rest of
    its row (1, 0 or NaN), and whether it fits only as `one_sided`.
    """
    assert sheet.table is not None
    check_roles(sheet, alternative)
    sheet.tails = np.asarray("" if alternative is None else alternative, object)
    tests = reported(sheet)
    found = Effects()
    unread = np.ones(len(sheet.table), bool)
    for role, read in _READERS.items():
        if (rows := unread & known(sheet.values(role))).any():
            found = (
                read(sheet, tests)
                if unread.all()
                else read(sheet, tests).where(rows, found)
            )
            unread &= ~rows
    if unread.all():
        found = reconcile_and_sign(sheet, tests)
    elif unread.any():
        found = reconcile_and_sign(sheet, tests).where(unread, found)
    details = {role: sheet.values(role) for role in _SUMMARIES if role in sheet}
    if "d" in sheet:
        # Means and SDs give their own d. Papers often print d without its sign.
        d = np.where(known(sheet.values("sd_group")), np.nan, sheet.values("d"))
        details["d"] = np.where(found.z < 0, -np.abs(d), d)
    details |= {
        name: fill(values, details.get(name, NAN))
        for name, values in found.details.items()
        if verdicts or name not in ("consistent", "one_sided")
    }
    problem = first_text(sheet.problem, found.problem)
    return found.replace(details=details, problem=problem, index=sheet.table.index)


def _estimates(sheet: Sheet, tests: Reported) -> Effects:
    e = reconcile_and_sign(sheet, tests, sheet.printed("estimate"), "linear")
    if "std_error" not in sheet or not sheet.starred.any():
        return e
    doubtful = sheet.starred & (np.abs(e.estimate / e.std_error) < _LEAST_STARRED)
    reason = (
        "the estimate has stars, but is within its standard error of 0: if that column "
        "holds t, give it as t="
    )
    return e.replace(problem=first_text(e.problem, select_text((doubtful, reason))))


def _ratios(sheet: Sheet, tests: Reported) -> Effects:
    return reconcile_and_sign(
        sheet, _large_sample(sheet, tests), sheet.printed("ratio"), "ratio"
    )


def _correlations(sheet: Sheet, tests: Reported) -> Effects:
    if not np.any(is_tau := sheet.effect_name() == "Kendall's tau"):
        return _by_t(sheet, tests)
    return _kendall(sheet, tests).where(is_tau, _by_t(sheet, tests))


def _kendall(sheet: Sheet, tests: Reported) -> Effects:
    tau, n = sheet.printed("r"), fill(sheet.size(), sheet.values("df") + 2)
    # Its standard error with no true effect. Ties make that only approximate.
    error = Printed.of(np.sqrt(2 * (2 * n + 5) / (9 * n * (n - 1))), 0)
    tests = replace(tests, std_error=error, df=np.inf, approximate=True)
    e = reconcile_and_sign(sheet, tests, tau, "linear")
    return standard_tests.kendall(e.replace(method="Kendall correlation"), tau.value, n)


def _by_t(sheet: Sheet, tests: Reported) -> Effects:
    """Read Pearson's and Spearman's correlations, whose test is a t test."""
    r, df = sheet.printed("r"), fill(sheet.values("df"), sheet.size() - 2)
    t = propagate(lambda x: t_from_r(np.clip(x, -1, 1), df), r)
    tests = replace(
        tests,
        statistic=t.where(known(df), tests.statistic),
        df=fill(df, np.inf),
        approximate=True,  # Fisher's z is not the t test
        normal_limits=True,
    )
    e = reconcile_and_sign(sheet, tests, r, "correlation").replace(method="correlation")
    n = fill(sheet.size(), df + 2)
    ranks = sheet.effect_name() == "Spearman's correlation"
    own = standard_tests.correlations(r.value, n, n - 2 - df, ranks=ranks)
    # The t of a rounded r was never printed, so it can be the one that goes with z.
    t_value = (
        own.statistic
        if sheet.exact
        else np.where(e.bound, own.statistic, t_from_z(e.z, df))
    )
    sized = e.replace(
        std_error=np.where(e.doubt.astype(bool), np.nan, own.std_error),
        statistic=t_value,
        n=n,
        design=own.design,
        problem=first_text(own.problem, e.problem),
    )
    return sized.where(known(df), e)


def _cohens_d(sheet: Sheet, tests: Reported) -> Effects:
    d = sheet.printed("d")
    design = sheet.implied_design()
    has_test = known(tests.statistic.value)
    n = fill(sheet.size(), designs.n_from_df(design, sheet.values("df"), NAN))
    planned = designs.kappa(
        design, n, sheet.values("n_group"), sheet.values("n_reference")
    )
    own_error = known(tests.std_error.value) | known(tests.low.value)
    # d / kappa is the study's own t. A typed statistic needs no such help.
    by_t = has_test | (~own_error & np.isnan(sheet.values("d_se")))
    error = Printed.of(sheet.values("d_se"), 0).where(~has_test & ~own_error)
    error = _kappa_range(sheet, planned, tests.df).where(by_t & ~has_test, error)
    tests = replace(
        tests,
        std_error=error.where(known(error.value), tests.std_error),
        df=np.where(by_t, tests.df, np.inf),
        approximate=own_error | ~by_t,
    )
    e = reconcile_and_sign(sheet, tests, d, "d")
    t = np.where(known(e.df_num), np.sqrt(e.statistic), np.abs(e.statistic))
    kappa = np.where(has_test & (d.value * t != 0), np.abs(d.value) / t, planned)
    # As when a paired d was divided by the SD of the scores, not of their differences.
    # Only in unequal groups can Welch's t be far from the one that gives d.
    equal = sheet.values("n_group") == sheet.values("n_reference")
    share = np.where(equal, 0.1 + 1 / tests.df, 0.25)
    slack = np.maximum(rounding_error(d.value), 0.01) + share * planned * t
    other_sd = has_test & (np.abs(np.abs(d.value) - planned * t) > slack)
    std_error = cohens_d.std_error(
        d.value, np.where(other_sd, np.nan, kappa), fill(e.df, np.inf)
    )
    remark = "no interval: d is not what the statistic and the design give"
    return e.replace(
        std_error=np.where(by_t & ~e.doubt.astype(bool), std_error, e.std_error),
        method=np.where(has_test, e.method, "Cohen's d"),
        note=join_notes(e.note, select_text((other_sd, remark))),
    )


def _kappa_range(sheet: Sheet, kappa: Floats, df: Floats) -> Printed:
    """Return what d over t can be: less for Hedges' g, and more in unequal groups."""
    unsized = np.isnan(sheet.values("n_group")) & (sheet.design() == designs.TWO_SAMPLE)
    most = np.where(unsized, _UNEQUAL, 1)
    return Printed(kappa, kappa * (1 - 1 / np.fmax(df, 2)), kappa * most)


def _counts(sheet: Sheet, tests: Reported) -> Effects:
    roles = ("events_group", "n_group", "events_reference", "n_reference")
    counts = [np.broadcast_to(sheet.values(role), tests.size) for role in roles]
    own = standard_tests.two_proportions(*counts)
    # The test is not the estimate over its error, so z over 1 stands in for them.
    tests = replace(tests, std_error=Printed.of(1, 0), df=np.inf, approximate=True)
    # Fisher's test and Yates's are weaker, by up to the correction for continuity.
    correction = (1 / counts[1] + 1 / counts[3]) / 2 / np.abs(own.estimate)
    weakest = own.z * np.fmax(1 - correction, 0)
    z = Printed(own.z, np.minimum(own.z, weakest), np.maximum(own.z, weakest))
    e = reconcile_and_sign(sheet, _unsigned(tests), z, "linear")
    # A typed p may be from another test, and the counts' own is exact.
    e = e.where(
        e.bound, e.replace(z=own.z, statistic=own.z, statistic_name="z", df_num=None)
    )
    impossible = (
        (counts[0] > counts[1])
        | (counts[2] > counts[3])
        | (counts[0] % 1 + counts[2] % 1 > 0)
    )
    return e.replace(
        method=own.method,
        estimate=own.estimate,
        std_error=np.where(e.doubt.astype(bool), np.nan, own.std_error),
        effect_name=own.effect_name,
        statistic=np.where(known(own.statistic), e.statistic, np.nan),
        design=own.design,
        details={**own.details, **e.details},
        problem=first_text(
            select_text(
                (
                    impossible,
                    "events must be whole numbers, and at most the group's size",
                )
            ),
            own.problem,
            e.problem,
        ),
    )


def _means(sheet: Sheet, tests: Reported) -> Effects:
    difference = propagate(np.subtract, *map(sheet.printed, _SUMMARIES[:2]))
    a, b = (
        (sheet.values(f"n_{x}"), sheet.values(f"sd_{x}"))
        for x in ("group", "reference")
    )
    values = np.broadcast_to(difference.value, tests.size)
    welch, pooled = (
        standard_tests.two_means(values, a, b, equal_var=x) for x in (False, True)
    )
    is_pooled = _was_pooled(sheet, tests, welch[0], pooled[0])
    own = pooled[0].where(is_pooled, welch[0])
    weaker = np.where(is_pooled, pooled[1], welch[1])
    # The SDs of paired scores say nothing about the error of their difference.
    between = known(own.std_error) & ~designs.is_one_group(sheet.design())
    has_test = known(tests.statistic.value)
    takes_df = between & np.isin(typed_symbol(sheet), ["", "t"])
    tests = replace(
        tests,
        std_error=Printed.of(own.std_error, 0).where(between, tests.std_error),
        df=np.where(takes_df, fill(sheet.values("df"), own.df), tests.df),
        approximate=True,  # the SDs are rounded too
    )
    e = reconcile_and_sign(sheet, _unsigned(tests), difference, "linear").replace(
        effect_name="difference"
    )
    unpaired = (
        "a paired test needs its t or p, or the mean difference and its standard error"
    )
    e = e.replace(
        problem=first_text(
            e.problem,
            select_text(
                (np.isnan(e.z) & designs.is_one_group(sheet.design()), unpaired)
            ),
        )
    )
    own = e.replace(
        method=np.where(has_test, e.method, own.method),
        design=own.design,
        details={**own.details, **e.details},
        problem=first_text(own.problem, e.problem),
    )
    weaker = np.where(np.abs(weaker) < np.abs(e.z), weaker, np.nan)
    return standard_tests.bound_by_other_test(own, weaker).where(between, e)


def _was_pooled(sheet: Sheet, tests: Reported, welch: Effects, pooled: Effects) -> Mask:
    """Mark the rows whose typed df, statistic or p show the pooled t test."""
    size = np.abs(tests.statistic.value)
    t = np.where(known(tests.df_num), np.sqrt(size), size)
    z = z_from_p(np.where(np.isfinite(tests.p.error), tests.p.value, np.nan))

    def misfit(test: Effects) -> Floats:
        own = np.abs(test.estimate / test.std_error)
        gaps = own - t, z_from_t(fill(t, own), test.df) - z
        return np.asarray(sum(np.nan_to_num(np.abs(gap)) for gap in gaps))

    df = sheet.values("df")
    by_fit = known(fill(t, z)) & (misfit(pooled) <= misfit(welch) + 1e-9)
    return np.where(known(df), df == pooled.df, by_fit)


def _unsigned(tests: Reported) -> Reported:
    """Drop the sign of a statistic, which may have been taken the other way round."""
    flipped = propagate(np.negative, tests.statistic)
    return replace(
        tests, statistic=flipped.where(tests.statistic.value < 0, tests.statistic)
    )


def _large_sample(sheet: Sheet, tests: Reported) -> Reported:
    """Take the reference for normal, unless a t or a df was typed."""
    df = fill(sheet.values("df"), np.inf)
    return replace(tests, df=np.where(typed_symbol(sheet) == "", df, tests.df))


# A row that fills several of these is read by the first.
_READERS = {
    "estimate": _estimates,
    "ratio": _ratios,
    "r": _correlations,
    "d": _cohens_d,
    "events_group": _counts,
    "mean_group": _means,
}
