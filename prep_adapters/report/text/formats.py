"""How numbers are printed, in every writer. A missing number prints as ""."""

import math

# A bound such as .05 comes back from its z score a few bits off.
_SLACK = 1e-9


def probability(
    p: float,
    digits: int = 2,
    *,
    leading_zero: bool = False,
    at_least: bool = False,
    at_most: bool = False,
) -> str:
    """Return a probability, which never prints as certain or as impossible.

    Parameters
    ----------
    p : float
        The probability.
    digits : int
        Decimal places.
    leading_zero : bool
        Print 0.97, as statsmodels does, and not APA's .97.
    at_least, at_most : bool
        `p` is only a lower or an upper bound, and is rounded so that it stays one.

    Examples
    --------
    >>> probability(0.968), probability(0.9991), probability(0.968, at_least=True)
    ('.97', '> .99', '> .96')
    >>> probability(0.99999, 3, leading_zero=True)
    '> 0.999'
    """
    if math.isnan(p):
        return ""
    whole = 10**digits
    if at_least:
        relation, steps = "> ", min(math.floor(p * whole + _SLACK), whole - 1)
    elif at_most:
        relation, steps = "< ", max(math.ceil(p * whole - _SLACK), 1)
    else:
        relation, steps = "", round(round(p, digits) * whole)
        if steps >= whole:
            relation, steps = "> ", whole - 1
        elif steps <= 0:
            relation, steps = "< ", 1
    if steps in (0, whole):  # a bound that says nothing
        return f"{relation}{steps // whole}"
    return f"{relation}{'0' if leading_zero else ''}.{str(steps).zfill(digits)}"


def p_value(p: float, *, at_most: bool = False, error: float = 0) -> str:
    """Return a p value to three places, or to two if it was rounded by that `error`.

    Examples
    --------
    >>> p_value(0.0081), p_value(0.0007), p_value(0.05, at_most=True)
    ('.008', '< .001', '< .050')
    """
    if error > 0.001:
        return probability(error, 3, at_most=True) if p == 0 else probability(p, 2)
    return probability(p, 3, at_most=at_most or p < 0.001 - _SLACK / 1000)


def fixed(value: float, places: int = 2) -> str:
    """Return a number with a fixed count of decimals, such as a statistic or d.

    Examples
    --------
    >>> fixed(2.738), fixed(-0.001)
    ('2.74', '0.00')
    """
    if abs(value) < 1e15:
        return f"{value:z.{places}f}"
    return "" if math.isnan(value) else f"{value:.2e}".replace("inf", "∞")


def places_for(size: float) -> int:
    """Return the decimals that suit numbers whose uncertainty is about `size`.

    Examples
    --------
    >>> places_for(0.7), places_for(0.0042), places_for(25_000)
    (2, 4, 0)
    """
    if 0 < size < 0.1:
        return 1 - math.floor(math.log10(size))
    return 0 if size >= 1000 else 2


def number(value: float, places: int | None = None, *, limit: bool = False) -> str:
    """Return a number in an estimate's units; a small one keeps two digits.

    An interval's `limit` gets extra places only if it would otherwise read as zero.

    Examples
    --------
    >>> number(0.7134), number(-0.000421), number(-0.0031, 2), number(3.2e-9)
    ('0.71', '-0.00042', '-0.0031', '3.2e-09')
    >>> number(0.0071, 2, limit=True), number(-0.0031, 2, limit=True)
    ('0.01', '-0.003')
    """
    size = abs(value)
    if places is None:
        places = places_for(size)
    elif size < (last := 10.0**-places):
        # Far below the last place, a number is only the rounding error of a zero.
        if size < last * 1e-6:
            return fixed(0, min(places, 2))
        if not limit or size <= last / 2:
            places = places_for(size) - (1 if limit else 0)
    if 0 < size < 1e-6:
        return f"{value:.{max(places - places_for(size) + 1, 0)}e}"
    return fixed(value, places)


def correlation(r: float, places: int = 2, *, limit: bool = False) -> str:
    """Return a correlation with no leading zero, and never rounded to a perfect one.

    Examples
    --------
    >>> correlation(-0.304), correlation(0.9984)
    ('-.30', '.998')
    """
    while abs(r) < 1 and abs(round(r, places)) == 1:
        places += 1
    return number(r, places, limit=limit).replace("0.", ".", 1)


def count(value: float) -> str:
    """Return degrees of freedom or a sample size: whole, or else to two decimals.

    Examples
    --------
    >>> count(58.0), count(23.360976), count(57.999)
    ('58', '23.36', '58.00')
    """
    return fixed(value, 0 if abs(value - round(value, 0)) < _SLACK else 2)


def percent(share: float) -> str:
    """Return an interval's level.

    Examples
    --------
    >>> percent(0.95), percent(0.5205), percent(0.9999)
    ('95%', '52%', '99.99%')
    """
    if math.isnan(share):
        return ""
    exact = abs(share * 1000 - round(share * 1000)) < _SLACK or share > 0.99
    return f"{share * 100:.10g}%" if exact else f"{share:.0%}"


def share(proportion: float, places: int | None = None) -> str:
    """Return a proportion as a percentage, by default with three digits.

    Examples
    --------
    >>> share(0.0455), share(0.523, 0), share(0.0001234)
    ('4.55%', '52%', '0.0123%')
    """
    if math.isnan(proportion):
        return ""
    if places is None:
        size = abs(100 * proportion)
        places = max(2 - math.floor(math.log10(size)), 0) if size else 0
    return f"{100 * proportion:.{places}f}%"


def a_chance(p: float) -> str:
    """Return a chance that was chosen, with its article.

    Examples
    --------
    >>> a_chance(0.8), a_chance(0.975)
    ('an 80% chance', 'a 97.5% chance')
    """
    shown = f"{100 * p:.4g}"
    vowel = shown[0] == "8" or shown.partition(".")[0] in ("11", "18")
    return f"{'an' if vowel else 'a'} {shown}% chance"


def level(alpha: float) -> str:
    """Return a significance level.

    Examples
    --------
    >>> level(0.05), level(0.0025), level(0.1)
    ('.05', '.0025', '.10')
    """
    return f"{alpha:.6g}".removeprefix("0").ljust(3, "0")


def factor(value: float) -> str:
    """Return a Bayes factor, to the digits that mean something.

    Examples
    --------
    >>> factor(5.483), factor(0.0312), factor(2.1e6)
    ('5.48', '0.031', '> 1000')
    """
    if value > 1000 or value < 0.001:
        return "> 1000" if value > 1 else "< 0.001"
    return number(value, 0 if value >= 100 else None)


def relation(text: str) -> str:
    """Return a formatted number as it follows its symbol.

    Examples
    --------
    >>> "p" + relation(".008"), "p" + relation("< .001")
    ('p = .008', 'p < .001')
    """
    return f" {text}" if text[:1] in "<>≤≥" else f" = {text}"
