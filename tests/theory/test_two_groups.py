from fractions import Fraction
from math import comb

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from prep_adapters.theory import two_groups
from prep_adapters.theory.scores import z_from_t

groups = st.integers(1, 40).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


def score(*counts):
    z, exact = two_groups.proportions(*np.array(counts, float)[:, None])
    return z.item(), exact.item()


@given(groups, groups)
def test_sparse_tables_take_fishers_mid_p(a, b):
    z, exact = score(*a, *b)
    n, events = a[1] + b[1], a[0] + b[0]
    least_expected = Fraction(min(a[1], b[1]) * min(events, n - events), n)
    assert exact == (least_expected < 5)
    assume(exact and a[0] * b[1] != b[0] * a[1])
    high, sign = (a, 1) if a[0] * b[1] > b[0] * a[1] else (b, -1)
    null = stats.hypergeom(n, events, high[1])
    tail = null.sf(high[0]) + null.pmf(high[0]) / 2
    assert z == pytest.approx(sign * max(stats.norm.isf(tail), 0), abs=1e-9)


@pytest.mark.parametrize(
    "counts", [(7, 10**9, 1, 10**9), (90, 1000, 10, 10**6), (3, 10**5, 4000, 10**9)]
)
def test_mid_p_of_huge_groups_and_far_tails_against_exact_arithmetic(counts):
    seen, n_a, other, n_b = counts
    events = seen + other

    def chance(count):
        return Fraction(
            comb(n_a, count) * comb(n_b, events - count), comb(n_a + n_b, events)
        )

    tail = 1 - sum(map(chance, range(seen))) - chance(seen) / 2
    assert score(*counts) == (pytest.approx(stats.norm.isf(float(tail))), True)


@given(st.lists(st.lists(st.integers(0, 99), min_size=3, unique=True), min_size=2))
def test_pooled_skewness_is_that_of_the_residuals(samples):
    each = [(len(x), np.std(x, ddof=1), stats.skew(x)) for x in samples]
    residuals = np.concatenate([x - np.mean(x) for x in map(np.array, samples)])
    found = two_groups.pooled_skewness(*np.transpose(each))
    assert found == pytest.approx(stats.skew(residuals), abs=1e-9)


@pytest.mark.parametrize(
    ("n_a", "n_b", "expected"), [(100, 1000, 1), (100, 1000, 10), (500, 50_000, 16)]
)
def test_exact_error_rates_of_welchs_test_of_rare_events(n_a, n_b, expected):
    """The last two are where the skew only just escapes a refusal."""
    rate = expected / n_a
    a, b = np.ogrid[: 4 * expected + 15, : int(2 * rate * n_b) + 30]
    chance = stats.binom.pmf(a, n_a, rate) * stats.binom.pmf(b, n_b, rate)
    p, q = a / n_a, b / n_b
    sd_a, sd_b = (np.sqrt(x * (1 - x) * n / (n - 1)) for x, n in ((p, n_a), (q, n_b)))
    pooled = two_groups.pooled_sd(n_a, sd_a, n_b, sd_b)
    tests = two_groups.welch(n_a, sd_a, n_b, sd_b), two_groups.student(n_a, n_b, pooled)
    with np.errstate(invalid="ignore"):
        z, other = (np.abs(z_from_t((p - q) / error, df)) for error, df in tests)
    shares = np.stack(np.broadcast_arrays(p, q), axis=-1)
    sds = np.stack(np.broadcast_arrays(sd_a, sd_b), axis=-1)
    skewness = np.nan_to_num(stats.bernoulli.stats(shares, moments="s"), posinf=0)
    skewed = two_groups.too_skewed(np.array([n_a, n_b]), sds, skewness)
    kept = ~(two_groups.far_stronger(z, other) & skewed)
    very_sure = z > stats.norm.ppf(0.99) * np.sqrt(2)
    assert chance[kept & (z > 1.96)].sum() <= 0.07
    assert chance[kept & very_sure].sum() <= 0.005


@given(groups, groups)
def test_a_risk_ratio_never_points_against_the_proportions(a, b):
    ratio, error = two_groups.risk_ratio(*np.array([*a, *b], float))
    assert np.isnan(ratio) == np.isnan(error)
    if not np.isnan(ratio):
        assert np.sign(ratio - 1) == np.sign(Fraction(*a) - Fraction(*b))


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((30, 1000, 0, 100), (30.5 / 1001) / (0.5 / 101)),
        ((0, 100, 30, 1000), (0.5 / 101) / (30.5 / 1001)),
        ((50, 50, 50, 50), 1),
        # With halves added, these would be 0.64, 1.56 and 0.98.
        ((30, 2000, 0, 20), np.nan),
        ((0, 20, 30, 2000), np.nan),
        ((20, 20, 2000, 2000), np.nan),
    ],
)
def test_an_empty_cell_gets_a_half_or_no_ratio(counts, expected):
    ratio, _ = two_groups.risk_ratio(*np.array(counts, float))
    assert ratio == pytest.approx(expected, nan_ok=True)
