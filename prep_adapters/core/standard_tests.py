"""The rows for tests that both raw data and typed summaries can give."""

import numpy as np

from prep_adapters.core.effect_names import RATE_DIFFERENCE
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import select_text
from prep_adapters.theory import designs, two_groups
from prep_adapters.theory.arrays import Floats, Mask
from prep_adapters.theory.scores import t_from_r

# Beyond this, a correlation differs from a perfect one only by rounding.
PERFECT_R = 1 - 1e-14
CONSTANT = (
    "the values are constant: the error variance is zero, so the test is undefined"
)
_EMPTY_GROUP = "too few observations: one of the groups has none"
_MAY_BE_SKEWED = (
    "Welch's test and the pooled test disagree, as they do on skewed outcomes, which "
    "summaries cannot show, so p_rep is a lower bound from the weaker test (use the "
    "raw data, or proportions for 0/1 outcomes)"
)


def correlations(
    r: Floats, n: Floats, covariates: Floats | int = 0, *, ranks: Mask | bool = False
) -> Effects:
    """Return the rows for Pearson's correlations or, with `ranks`, Spearman's."""
    df = n - 2 - covariates
    # The variance of Fisher's z is 1 / (n - 3), and a little more for ranks.
    inflation = np.where(ranks, 1 + np.square(r) / 2, 1)
    variance = inflation / np.where(df > 1, df - 1, np.nan)
    return Effects(
        estimate=r,
        std_error=np.sqrt(variance),
        scale="correlation",
        effect_name=select_text(
            (ranks, "Spearman's correlation"), (True, "correlation")
        ),
        statistic=t_from_r(r, df),
        df=df,
        n=n,
        design=designs.BETWEEN,
        problem=select_text(
            (df < 1, "too few observations for a correlation"),
            (np.abs(r) > PERFECT_R, "the correlation is perfect, so it has no error"),
        ),
    )


def kendall(test: Effects, tau: Floats, n: Floats) -> Effects:
    """Return the rows for Kendall's tau, which has no interval, given its `test`."""
    return test.replace(
        estimate=tau,
        std_error=None,
        scale="correlation",
        effect_name="Kendall's tau",
        n=n,
        design=designs.BETWEEN,
    )


@np.errstate(all="ignore")
def two_means(
    difference: Floats,
    a: tuple[Floats, Floats],
    b: tuple[Floats, Floats],
    *,
    equal_var: bool,
) -> tuple[Effects, Floats]:
    """Return the t test of two groups, each given as (n, SD).

    The rows hold the difference, its standard error and the df; `complete` fills in t
    and z. Also returns the score of the other t test (pooled for Welch's, and Welch's
    for the pooled) where that is so much weaker that skew may have misled this one.
    """
    n_a, n_b = a[0], b[0]
    pooled = two_groups.pooled_sd(*a, *b)
    student, welch = two_groups.student(n_a, n_b, pooled), two_groups.welch(*a, *b)
    std_error, df = student if equal_var else welch
    smaller = np.minimum(n_a, n_b)
    too_few = n_a + n_b < 3 if equal_var else smaller < 2
    problem = select_text(
        (smaller < 1, _EMPTY_GROUP),
        (too_few, "too few observations: a group has one"),
        (pooled == 0, CONSTANT),
    )
    failed = problem.astype(bool)
    rows = Effects(
        method="pooled t test" if equal_var else "Welch t test",
        estimate=difference,
        effect_name="difference",
        std_error=std_error,
        df=np.where(failed, np.nan, df),
        n=n_a + n_b,
        design=designs.TWO_SAMPLE,
        details={"d": np.where(failed, np.nan, difference / pooled).ravel()},
        problem=problem,
    )
    other_error, other_df = welch if equal_var else student
    # In equal groups the two tests have the same t.
    other_t = np.where(n_a == n_b, np.nan, difference / other_error)
    weaker = two_groups.weaker_score(difference / std_error, df, other_t, other_df)
    return rows, weaker.ravel()


def bound_by_other_test(rows: Effects, weaker: Floats) -> Effects:
    """Where the other t test is much weaker, use its z as a lower bound."""
    bounded = rows.replace(z=weaker, bound=True, std_error=None, doubt=_MAY_BE_SKEWED)
    return rows.where(np.isnan(weaker), bounded)


@np.errstate(all="ignore")
def two_proportions(
    events_a: Floats, n_a: Floats, events_b: Floats, n_b: Floats
) -> Effects:
    """Return the test of a difference in proportions, from counts."""
    z, exact = two_groups.proportions(events_a, n_a, events_b, n_b)
    a, b = events_a / n_a, events_b / n_b
    return Effects(
        method=select_text((exact, "mid-p exact test"), (True, "score test")),
        estimate=a - b,
        effect_name=RATE_DIFFERENCE,
        std_error=two_groups.agresti_caffo(events_a, n_a, events_b, n_b),
        statistic=np.where(exact, np.nan, z),
        statistic_name="z",
        z=z,
        n=n_a + n_b,
        design=designs.TWO_SAMPLE,
        details={"mean_group": np.ravel(a), "mean_reference": np.ravel(b)},
        problem=select_text((np.minimum(n_a, n_b) < 1, _EMPTY_GROUP)),
    )


def group_intercepts(x: Floats) -> Mask:
    """Mark the leading columns of a design that give each group its own intercept.

    They are those of `g` in "y ~ 0 + g": every row has a 1 in exactly one of them.
    """
    covered = np.zeros(len(x))
    for at, column in enumerate(x.T):
        covered += column
        if np.any((column != 0) & (column != 1)) or np.any(covered > 1):
            break
        if covered.all():
            return np.arange(x.shape[1]) <= at
    return np.zeros(x.shape[1], bool)


def regression_sample(
    x: Floats, counts: Floats | None = None, *, implicit_constant: bool = False
) -> Effects:
    """Return the size and design of a regression with `counts` subjects a row.

    With a constant alone it is one sample, and with one two-level predictor two groups.
    """
    n = len(x) if counts is None else counts.sum()
    columns = x.shape[1] + implicit_constant
    if not len(x) or columns > 2:
        return Effects(n=n, design=designs.BETWEEN)
    varying = [column for column in x.T if column.min() < column.max()]
    if not varying:
        return Effects(n=n, design=designs.ONE_SAMPLE)
    if len(varying) == columns - 1:
        predictor = varying[0]
        high = predictor == predictor.max()
        if (high | (predictor == predictor.min())).all():
            size = np.count_nonzero(high) if counts is None else counts @ high
            details = {"n_group": np.array(size), "n_reference": np.array(n - size)}
            return Effects(n=n, design=designs.TWO_SAMPLE, details=details)
    return Effects(n=n, design=designs.BETWEEN)
