"""Summaries without their fits: rounded numbers, trusted only where they agree.

A summary names its model only as text, so here alone models are known by name.
"""

import re
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.iolib import summary, summary2
from statsmodels.iolib.table import SimpleTable

from prep_adapters.adapters.degenerate import PERFECT_FIT_T
from prep_adapters.adapters.library_columns import printed_columns
from prep_adapters.adapters.p_values import p_fits, p_rows
from prep_adapters.adapters.registry import register
from prep_adapters.adapters.statsmodels import grids
from prep_adapters.adapters.statsmodels.parameters import (
    ARIMA_VARIANCE,
    DISPERSION,
    THRESHOLD,
    VARIANCE,
)
from prep_adapters.adapters.statsmodels.samples import (
    INDEPENDENT_ERRORS,
    link_coefficient,
)
from prep_adapters.adapters.t_tables import TTable
from prep_adapters.checks.rounding import propagate, too_coarse
from prep_adapters.core.effects import MODEL_TERM, Effects
from prep_adapters.core.notes import TOO_COARSE, select_text
from prep_adapters.core.terms import is_intercept
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Array, Floats, known
from prep_adapters.theory.scores import critical_t

_COLUMNS = ("coef", "std err", "statistic", "p", "lower limit", "upper limit")
_MARGINS = "marginal effect"
_DISPERSED = "(ZeroInflated)?(NegativeBinomialP?|GeneralizedPoisson)"
_BETWEEN = (
    "OLS|WLS|QuantReg|RLM|Logit|Probit|MNLogit|OrderedModel|BetaModel"
    f"|(ZeroInflated)?Poisson|{_DISPERSED}"
)
_KNOWN = f"{_BETWEEN}|GLM|GLS|GLSAR|GEE|MixedLM|PHReg|S?ARIMAX?|AutoReg|{_MARGINS}"
_WARNINGS = {
    "smallest eigenvalue": "the design may be collinear",
    "is singular or near-singular": "the covariance matrix may be singular",
    "equality constraints": "some coefficients are constrained",
    "separation": "the outcomes may be separated",
}
# IRLS needs this many steps only when it is failing or chasing an infinite estimate.
_MANY_STEPS = {"GLM": 17, "GEE": 60, "RLM": 50}


@register(SimpleTable)
def _lone_table(table: Any) -> Effects:
    raise ValueError(
        "A SimpleTable holds rounded text and no df. Pass the fit or the test that "
        "made it, or a fit's whole summary."
    )


@register(summary.Summary, summary2.Summary)
def _summary(result: Any, df: Floats | None = None) -> Effects:
    blocks = grids.blocks(result)
    facts = grids.described(result)
    if not any(block.rows for block in blocks):
        raise _unreadable("it has no table of coefficients with their tests")
    model = _model(facts)
    header = blocks[0].header
    rows = [row for block in blocks for row in block.rows]
    if {len(row) for row in rows} != {len(header)} or len(header) < 7:
        raise _unreadable("its coefficient table has been altered")
    term = np.array([str(row[0]).strip() for row in rows], object)
    cells = np.array(rows, object)[:, [1, 2, -4, -3, -2, -1]]
    estimate, error, t, p, low, high = printed_columns(
        {
            name: pd.Series(values)
            for name, values in zip(_COLUMNS, cells.T, strict=True)
        }
    )
    tests = TTable(estimate, error, t, p)
    note = _untested(model, facts, term, cells[:, 2])
    tested = ~np.broadcast_to(note, len(term)).astype(bool)
    _check_fit(model, facts, grids.notes(result), term[tested], len(blocks))
    sound = (np.abs(t.value) < PERFECT_FIT_T) & np.isfinite(
        estimate.value + error.value
    )
    if not (sound & (error.value >= 0))[tested].all():
        raise _unreadable("some terms are unidentified, fixed, or fitted perfectly")
    if tests.is_t_coarse(0.0005)[tested].any():
        raise _unreadable("its statistics are rounded too coarsely")

    # These two are headed t, but their reference is normal.
    normal = header[-4] == "z" or model in ("PHReg", "MNLogit")
    df = np.array(np.inf) if normal else _df(facts, tests, df)
    from_limits = []
    if model != "PHReg":  # whose limits are on another scale
        width = 2 * critical_t(_alpha(header[-2]), np.minimum(df, 1e15))
        from_limits.append(propagate(lambda a, b: (b - a) / width, low, high))
    std_error = tests.allowed_error(*from_limits)
    if not (known(std_error.value) & p_fits(t, p, df))[tested].all():
        raise _unreadable(
            "its p values or limits do not follow from its statistics and df"
        )
    # The fit is at hand, so rounding may move an interval by only 1% of its width.
    coarse = too_coarse(estimate.error, std_error.error, std_error.value, share=0.01)

    outcome = facts.get("depvariable", facts.get("dependentvariable", ""))
    return _sample(model, facts, result, term[tested]).replace(
        outcome=_outcomes(blocks, outcome, isinstance(result, summary2.Summary)),
        term=term,
        method=model,
        estimate=estimate.value,
        std_error=np.where(tested & ~coarse, std_error.value, np.nan),
        statistic=t.value,
        df=df,
        term_type=MODEL_TERM,
        effect_name=_coefficient_names(model, facts, term),
        note=select_text((~tested, note), (coarse, f"{TOO_COARSE}: pass the fit")),
        tested=tested,
    )


def overall_f(result: Any) -> Effects | None:
    """Return the F test that a summary prints, if any."""
    facts = grids.described(result)
    errors = " ".join([facts.get("covariancetype", ""), *grids.notes(result)])
    # The test is void with fewer clusters than slopes, and their number is not shown.
    if "cluster" in errors.lower():
        return None
    p = _number(facts, "probfstatistic")
    if not 0 <= p <= 1:
        return None
    return p_rows(np.array(p)).replace(df_num=_number(facts, "dfmodel"))


def _unreadable(reason: str) -> ValueError:
    return ValueError(
        f"This summary cannot be read safely: {reason}. Pass the fit itself, as in "
        "prep.summary(fit) or prep.tidy(fit)."
    )


def _number(facts: dict[str, str], *names: str) -> float:
    try:
        return float(next(facts[name] for name in names if name in facts))
    except (StopIteration, ValueError):
        return np.nan


def _model(facts: dict[str, str]) -> str:
    name = facts.get("model", _MARGINS if "at" in facts else "")
    name = re.sub(r"-X|\(.*| ", "", name) if name != _MARGINS else name
    if not re.fullmatch(_KNOWN, name):
        raise _unreadable(f"it is not known which rows of a model {name!r} are effects")
    return name


def _alpha(header: str) -> float:
    if percent := re.fullmatch(r"\[(\d\d\.\d)% Conf. Int.]", header):
        return 1 - float(percent[1]) / 100
    if not re.fullmatch(r"\[(0\.\d+|\d(\.\d+)?e-\d+)", header):
        raise _unreadable("the level of its confidence limits is not shown")
    return 2 * float(header[1:])


def _untested(model: str, facts: dict[str, str], term: Array, t: Array) -> Array:
    """Return a note for each row that tests no effect."""
    position = np.arange(len(term))
    if model == "MixedLM":
        return select_text((t == "", VARIANCE))
    if model == "OrderedModel":
        # Thresholds come last, and are named after the levels on either side.
        cuts = position >= _number(facts, "dfmodel")
        if not cuts.any() or not all("/" in name for name in term[cuts]):
            raise _unreadable("its thresholds cannot be told from its coefficients")
        return select_text((cuts, THRESHOLD))
    if re.fullmatch(_DISPERSED, model):
        alpha = (term == "alpha") & (position == len(term) - 1)
        return select_text((alpha, DISPERSION))
    if model == "BetaModel":
        precision = [name.partition("-")[0] == "precision" for name in term]
        return select_text((precision, DISPERSION))
    if "ARIMA" in model:
        variance = [bool(ARIMA_VARIANCE.fullmatch(name)) for name in term]
        return select_text((variance, VARIANCE))
    return select_text()


def _check_fit(
    model: str, facts: dict[str, str], notes: list[str], term: Array, blocks: int
) -> None:
    """Refuse a summary that shows trouble, since it cannot show which rows have it."""
    if facts.get("converged", "").lower() in ("false", "no", "0.0000", "0"):
        raise _unreadable("the fit did not converge")
    if _number(facts, "noiterations", "numiterations") >= _MANY_STEPS.get(
        model, np.inf
    ):
        raise _unreadable(
            "the fit may not have converged, or its outcomes may be separated"
        )
    if facts.get("loglikelihood") == "-inf":
        raise _unreadable("it has no likelihood, as when rows have a weight of zero")
    # Only a likelihood's own errors, as a Poisson model's, need no residuals.
    if _number(facts, "dfresiduals") == 0 and (
        model in ("OLS", "WLS", "GLS")
        or facts.get("covariancetype", "nonrobust") != "nonrobust"
    ):
        raise _unreadable("it has no degrees of freedom left for error")
    text = " ".join(" ".join(notes).lower().split())
    for words, reason in _WARNINGS.items():
        if words in text:
            raise _unreadable(reason)
    count = sum(not name.startswith("inflate_") for name in term)
    rank = _number(facts, "noobservations") - _number(facts, "dfresiduals")
    if 0 < rank < count or _number(facts, "dfmodel") + blocks < count:
        raise _unreadable("it has more coefficients than the design identifies")


def _df(facts: dict[str, str], tests: TTable, given: Floats | None) -> Floats:
    if known(exact := tests.df()).all():
        return exact
    df = _number(facts, "dfresiduals")
    # With clusters or panels, the df that it prints are not the df that it used.
    errors = facts.get("covariancetype", "").lower()
    if not df > 0 or errors not in (*INDEPENDENT_ERRORS, "hac", "fixed scale"):
        exact_p = (tests.p.error < 1e-6).all()
        if given is not None:
            return given
        if not (df > 0 and (exact_p or "sparsity" in facts)):
            raise _unreadable(
                "it does not show the df of its t tests (or give them as df=)"
            )
    return np.array(df)


def _sample(model: str, facts: dict[str, str], result: Any, term: Array) -> Effects:
    """Return the number of independent units and the design, where they show."""
    if model in ("MixedLM", "GEE"):
        groups = _number(facts, "nogroups", "noclusters")
        return Effects(n=groups if groups > 1 else None, design=designs.CLUSTERED)
    # A GLM's rows may be trials or frequencies, which its summary does not show.
    if not _independent(model, facts, result):
        return Effects()
    n = _number(facts, "noobservations")
    predictors = set(term[~np.broadcast_to(is_intercept(term), term.shape)])
    if not predictors:
        return Effects(n=n, design=designs.ONE_SAMPLE)
    # A lone level of a factor compares two groups, whose sizes are not printed.
    two_groups = len(predictors) == 1 and predictors.pop().endswith("]")
    return Effects(n=n, design=None if two_groups else designs.BETWEEN)


def _coefficient_names(model: str, facts: dict[str, str], term: Array) -> Any:
    if model in ("GLM", "GEE"):
        link = facts.get("linkfunction", "")
        return (
            link_coefficient(link, facts.get("modelfamily", "")) if link else "estimate"
        )
    if re.fullmatch(f"(ZeroInflated)?Poisson|{_DISPERSED}", model):
        inflation = [name.startswith("inflate_") for name in term]
        return np.where(inflation, "estimate", "log rate ratio")
    names = dict.fromkeys(["Logit", "MNLogit"], "log odds ratio")
    names |= {
        "Probit": "probit coefficient",
        "PHReg": "log hazard ratio",
        "QuantReg": "quantile coefficient",
        _MARGINS: _MARGINS,
    }
    return names.get(model, "coefficient")


def _independent(model: str, facts: dict[str, str], result: Any) -> bool:
    if not re.fullmatch(_BETWEEN, model):
        return False
    if "covariancetype" in facts:
        return facts["covariancetype"].lower() in INDEPENDENT_ERRORS
    text = " ".join(grids.notes(result))
    return model in ("QuantReg", "RLM") or bool(
        re.search("correctly specified|heteroscedasticity robust", text)
    )


def _outcomes(
    blocks: list[grids.CoefficientBlock], outcome: str, is_summary2: bool
) -> list[str]:
    # summary2 heads each block of a multinomial fit with the wrong category.
    return [
        f"{outcome} (equation {number})"
        if is_summary2 and block.header[0]
        else block.header[0] or outcome
        for number, block in enumerate(blocks, 1)
        for _ in block.rows
    ]
