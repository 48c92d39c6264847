"""Complete each row from its own evidence: its score, scale, symbols and d."""

import numpy as np

from prep_adapters.checks.errors import listed
from prep_adapters.checks.numbers import numbers
from prep_adapters.checks.rounding import Printed, follows, zero_p_limit
from prep_adapters.core.effect_names import NOT_OF_MEANS
from prep_adapters.core.effects import (
    CHI_SQUARE,
    INTERCEPT,
    NO_RESULT,
    NO_TEST,
    TERM_TYPES,
    Effects,
)
from prep_adapters.core.notes import (
    OMNIBUS,
    WIDENED,
    first_text,
    join_notes,
    select_text,
)
from prep_adapters.core.terms import is_intercept, matches
from prep_adapters.theory import cohens_d, designs, two_groups
from prep_adapters.theory.arrays import Array, Floats, Mask, fill, known
from prep_adapters.theory.scores import p_from_z, z_from_p, z_from_statistic

# The statistics whose score follows from their df.
STANDARD_STATISTICS = {"t", "z", "F", CHI_SQUARE}
P_IS_A_LIMIT = "p is known only to be below a limit, so p_rep is a lower bound"
_D_NAMES = {
    designs.TWO_SAMPLE: "two-group d",
    designs.BETWEEN: "two-group d",
    designs.PAIRED: "paired d",
    designs.ONE_SAMPLE: "one-sample d",
}


def complete(effects: Effects) -> Effects:
    """Fill in what follows from each row's facts, and blank the rows that fail."""
    _check_fields(effects)
    e = _blank_failures(_score(effects))
    omnibus = (e.df_num > 1) & known(e.z)
    e = e.replace(
        p_value=p_from_z(e.z),
        d_se=fill(e.d_se, designs.d_se(e.design, e.n, *group_sizes(e))),
        term_type=first_text(
            select_text((is_intercept(e.term), INTERCEPT)), e.term_type
        ),
        note=join_notes(select_text((omnibus, OMNIBUS)), e.note),
    )
    # A t with no estimate of its own has d, where the design says how large that is.
    if np.count_nonzero(lacking := np.isnan(e.estimate) & (e.statistic_name == "t")):
        lacking &= (e.scale == "linear") & ~e.bound & (e.design != designs.BETWEEN)
        as_d = to_d(e)
        e = as_d.where(lacking & known(as_d.estimate), e)
    if np.count_nonzero(unnamed := known(e.estimate) & (e.effect_name == "")):
        name = np.where(e.scale == "d", d_name(e.design), "")
        name = first_text(name, e.of_scale("effect_name"))
        e = e.replace(effect_name=np.where(unnamed, name, e.effect_name))
    return e


def group_sizes(e: Effects) -> tuple[Floats, Floats]:
    """Return the sizes of the two groups, where they are known."""
    return e.detail("n_group"), e.detail("n_reference")


def standard_symbol(df: Floats, df_num: Floats) -> Array:
    """Return "t", "z", "F" or chi-square, from which df a statistic has."""
    normal, unsigned = df == np.inf, known(df_num)
    return select_text(
        (unsigned & normal, CHI_SQUARE), (unsigned, "F"), (normal, "z"), (True, "t")
    )


def is_standard(symbol: Array) -> Mask:
    """Mark the statistics that are t, z, F or chi-square."""
    found = set(symbol.flat)
    if found <= STANDARD_STATISTICS or found.isdisjoint(STANDARD_STATISTICS):
        return np.array(found <= STANDARD_STATISTICS)
    return np.isin(symbol, list(STANDARD_STATISTICS))


def d_name(design: Array) -> Array:
    """Return which kind of d each design has."""
    return select_text(*((design == name, kind) for name, kind in _D_NAMES.items()))


@np.errstate(all="ignore")
def to_d(e: Effects) -> Effects:
    """Return the rows as Cohen's d, which is NaN where it does not follow."""
    of_means = (e.statistic_name == "t") & ~np.isin(e.effect_name, NOT_OF_MEANS)
    t = np.where(of_means, e.statistic, np.nan)
    n_group, n_reference = group_sizes(e)
    two_groups_design = e.design == designs.TWO_SAMPLE
    planned = designs.kappa(e.design, e.n, n_group, n_reference)
    # A slope or a correlation goes through r, as d = 2r / sqrt(1 - r²) = 2t / sqrt(df).
    planned = np.where(e.design == designs.BETWEEN, 2 / np.sqrt(e.df), planned)
    d = fill(e.detail("d"), t * planned)
    sds = e.detail("sd_group"), e.detail("sd_reference")
    pooled = two_groups.pooled_sd(n_group, sds[0], n_reference, sds[1])
    # Welch's test and the bootstrap have their own standard error, in units of the SD.
    own_error = np.where(e.scale == "linear", e.std_error, np.nan)
    from_sds = np.where(two_groups_design, own_error / pooled, np.nan)
    from_d = fill(d / t, own_error * d / e.effect)
    kappa = fill(from_sds, np.where(from_d > 0, from_d, np.nan), planned)
    # A correlation whose error was widened for long tails passes that on.
    if np.any(widened := matches(e.note, WIDENED)):
        kappa = kappa * np.where(widened, e.std_error * np.sqrt(e.df - 1), 1)
    df = np.where(known(e.df), e.df, np.inf)
    d = np.where(e.of_scale("signed") & (e.design != designs.POOLED), d, np.nan)
    # Without a standard error only an exact t gives an interval: not a permutation
    # test, nor a row whose estimate was contradicted.
    kappa = np.where(np.isnan(e.std_error) & (e.bound | np.isnan(t)), np.nan, kappa)
    converted = e.replace(
        estimate=d,
        std_error=cohens_d.std_error(d, kappa, df),
        scale="d",
        null_value=None,
        effect_name=first_text(d_name(e.design), "d"),
    )
    return e.where(e.scale == "d", converted)


def _check_fields(e: Effects) -> None:
    numbers(e.n, "n", "not negative")
    for name, known_values, also in (
        ("design", designs.DESIGNS, {""}),
        ("term_type", TERM_TYPES, {"", NO_RESULT}),
    ):
        if unknown := set(getattr(e, name).flat) - {*known_values, *also}:
            raise ValueError(
                f"{name} must be one of {listed(known_values)}, got {listed(unknown)}."
            )


@np.errstate(all="ignore")
def _score(e: Effects) -> Effects:
    """Take each row's score from the first kind of evidence that it has."""
    effect, symbol = e.effect, standard_symbol(e.df, e.df_num)
    standard = (e.statistic_name == "") | is_standard(e.statistic_name)
    z, statistic, scored = e.z, e.statistic, known(e.z)
    if not scored.all():
        implied = e.on_scale(lambda scale: scale.statistic, effect, e.std_error, e.df)
        statistic = fill(statistic, np.where(scored | known(e.df_num), np.nan, implied))
        to_score = np.where(standard & ~scored, statistic, np.nan)
        z = fill(z, z_from_statistic(to_score, e.df, e.df_num))
    if np.count_nonzero(
        doubtful := scored & known(statistic) & (e.statistic_name == "")
    ):
        # Beside an explicit score, a statistic can be anything unless it gives that.
        given, own = Printed.of(z, 0), Printed.of(statistic, 0)
        fits = follows(given, lambda x: z_from_statistic(x, e.df, e.df_num), own)
        symbol = np.where(doubtful & ~fits, "statistic", symbol)
    symbol = select_text((known(statistic), first_text(e.statistic_name, symbol)))
    unsigned, bound, note = known(e.df_num), e.bound, e.note
    if np.count_nonzero(from_p := np.isnan(z) & known(e.p_value)):
        p = numbers(e.p_value, "p_value", "p")
        abs_z = z_from_p(np.where(p == 0, zero_p_limit(p), p))
        z = np.where(from_p, np.where(effect < 0, -abs_z, abs_z), z)
        unsigned = unsigned | (from_p & ~(np.abs(effect) > 0))
        bound = bound | (from_p & (p == 0))
        note = join_notes(select_text((from_p & (p == 0), P_IS_A_LIMIT)), note)
    # Infinite df describe z and chi-square. Other tests without df have none.
    no_df = (e.df == np.inf) & (symbol != "z") & (symbol != CHI_SQUARE)
    return e.replace(
        z=np.broadcast_to(z, e.size),
        statistic=statistic,
        statistic_name=symbol,
        df=np.where(no_df, np.nan, e.df),
        scale=first_text(
            e.scale, select_text((unsigned, "unsigned"), (True, "linear"))
        ),
        bound=bound,
        note=note,
    )


@np.errstate(invalid="ignore")
def _blank_failures(e: Effects) -> Effects:
    """Make NaN the rows with a problem, and the tests of rows that test nothing."""
    no_variance = (e.std_error == 0) | np.isinf(e.statistic)
    opposed = (e.effect * e.z < 0) & known(e.std_error) & ~e.bound
    failed = (
        ~np.isfinite(e.z)
        | opposed
        | np.isinf(e.std_error)
        | no_variance
        | (e.std_error < 0)
        | e.problem.astype(bool)
    )
    if not np.count_nonzero(failed | ~e.tested):
        return e
    problem = select_text(
        (~e.tested, ""),
        (e.problem.astype(bool), e.problem),
        (np.isinf(e.effect), "the estimate is outside the range of its scale"),
        (no_variance, "the error variance is zero"),
        (np.isinf(e.std_error), "the standard error is infinite"),
        (opposed, "the estimate and its test have opposite signs"),
        (e.df <= 0, "there are no degrees of freedom left for error"),
        (failed, "the test is missing or undefined"),
    )
    failed, untested = failed & e.tested, failed | ~e.tested
    return e.replace(
        estimate=np.where(failed, np.nan, e.estimate),
        std_error=np.where(failed, np.nan, e.std_error),
        statistic=np.where(untested, np.nan, e.statistic),
        statistic_name=np.where(untested, "", e.statistic_name),
        z=np.where(untested, np.nan, e.z),
        method=np.where(e.tested, e.method, NO_TEST),
        bound=e.bound & ~untested,
        doubt=np.where(untested, "", e.doubt),
        problem=problem,
    )
