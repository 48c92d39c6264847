"""Numbers and intervals as people type them."""

import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prep_adapters.checks.rounding import rounding_error
from prep_adapters.checks.typed import read_interval, read_number, typed_numbers

MINUS, EN_DASH, TIMES = "\N{MINUS SIGN}", "\N{EN DASH}", "\N{MULTIPLICATION SIGN}"


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        (f"{MINUS}0.42", "estimate", -0.42),
        (f"{EN_DASH} .42", "estimate", -0.42),
        ("\N{EM DASH}1.5", "test", -1.5),
        ("0.42***", "estimate", 0.42),
        ("(0.21)", "test", 0.21),
        ("1,204", "count", 1204),
        ("12\N{NARROW NO-BREAK SPACE}040", "count", 12040),
        ("1,204.5", "estimate", 1204.5),
        ("9.2 x 10^-5", "p", 9.2e-5),
        (f"9.2{TIMES}10⁻⁵", "p", 9.2e-5),
        (f"9.2 {TIMES} 10{MINUS}5", "p", 9.2e-5),
        ("9.2E-05", "p", 9.2e-5),
        ("P = 0\N{MIDDLE DOT}03", "p", 0.03),
    ],
)
def test_a_number_as_typed(text, kind, value):
    assert read_number(text, kind)[0] == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        ("1,204", "estimate", "decimals or thousands"),
        ("0,204", "count", "decimals or thousands"),
        ("3,5", "test", "decimals or thousands"),
        ("(0.21)", "estimate", "minus or a standard error"),
        ("5%", "p", "percentage"),
        ("<3", "estimate", "only a limit"),
        ("0.4 (0.2)", "estimate", "not a number"),
    ],
)
def test_an_ambiguous_cell_is_named(text, kind, cause):
    cells = pd.Series(["1", text], index=["first", "second"])
    with pytest.raises(ValueError, match=f"in row 'second', which .*{cause}"):
        typed_numbers(cells, "b", kind)


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("0.76-0.95", (0.76, 0.95)),
        (f"0.76 {EN_DASH} 0.95", (0.76, 0.95)),
        ("[1.1, 2.9]", (1.1, 2.9)),
        ("(1.1; 2.9)", (1.1, 2.9)),
        ("1.4 to 1.8", (1.4, 1.8)),
        (f"{MINUS}0.5 to {MINUS}0.2", (-0.5, -0.2)),
        ("-0.5--0.2", (-0.5, -0.2)),
        ("-0.5-0.2", (-0.5, 0.2)),
        ("[-0.5 -0.2]", (-0.5, -0.2)),
        ("95% CI: 1e-3, 2e-2", (0.001, 0.02)),
    ],
)
def test_an_interval_as_typed(text, limits):
    assert [limit[0] for limit in read_interval(text)] == pytest.approx(limits)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("-0.5 -0.2", "two ways"), ("90% CI 1, 2", "ci_level"), ("1.1", "not a pair")],
)
def test_an_unclear_interval_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_interval(text)


@given(st.floats(-1e4, 1e4), st.integers(0, 4), st.sampled_from(["-", MINUS, "- "]))
def test_a_printed_number_stands_for_what_was_rounded(value, decimals, minus):
    text = f"{value:.{decimals}f}"
    found, low, high = read_number(text.replace("-", minus))
    assert found == float(text)
    assert low - 1e-9 <= value <= high + 1e-9
    assert high - low == pytest.approx(10.0**-decimals, rel=1e-6)
    # A float has lost its last zeros, so it can only stand for more.
    assert rounding_error(found) >= 0.4999 * 10.0**-decimals


@given(st.text("0123456789.,-+<>=ex^*()[] pnsto%", max_size=30))
def test_any_text_gives_a_range_or_a_value_error(text):
    with contextlib.suppress(ValueError):
        value, low, high = read_number(text, "p")
        assert np.isnan(value) or low <= value <= high
    with contextlib.suppress(ValueError):
        for value, low, high in read_interval(text):
            assert np.isnan(value) or low <= value <= high


@given(
    st.lists(st.integers(-999, 999), min_size=2, max_size=2, unique=True).map(sorted),
    st.sampled_from(["[{}, {}]", "{} to {}", "({}; {})", "{}-{}", "95% CI {}, {}"]),
)
def test_each_limit_stands_for_what_was_rounded(hundredths, form):
    limits = [x / 100 for x in hundredths]
    found = read_interval(form.format(*(f"{x:.2f}" for x in limits)))
    np.testing.assert_allclose(found, [(x, x - 0.005, x + 0.005) for x in limits])
