"""Further areas of the predictive distribution."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from prep_adapters.adapters.reading import read_own_table
from prep_adapters.checks.errors import check_between, shown
from prep_adapters.checks.numbers import Numbers, Range, numbers
from prep_adapters.core.effects import Effects
from prep_adapters.core.index_labels import in_row_order
from prep_adapters.core.notes import TOO_COARSE
from prep_adapters.core.options import explains
from prep_adapters.core.prediction import Prediction, study_size
from prep_adapters.core.scenario import KEEP, Keep, Level, PriorLike
from prep_adapters.core.table import Table, write_table
from prep_adapters.theory.arrays import Floats, fill, known
from prep_adapters.theory.predictive import Replication

_STRONG = 0.8


@explains()
def predict(
    table: pd.DataFrame,
    *,
    strong: float = _STRONG,
    between: "tuple[Numbers | None, Numbers | None] | None" = None,
    utility: Callable[[Any], Any] | None = None,
    n: "Numbers | None" = None,
    n_ratio: "Numbers | Keep" = KEEP,
    realization_variance: "Numbers | Keep" = KEEP,
    prior: PriorLike | Keep = KEEP,
    level: Level | Keep = KEEP,
    alpha: float | Keep = KEEP,
    sites: int | Keep = KEEP,
) -> pd.DataFrame:
    """Forecast significance, support, contradiction and other claims in a replication.

    Parameters
    ----------
    table : DataFrame
        A tidy table, or the output of `add` or `pool`.
    strong : float
        The p_rep above which a replication's own result counts as strong.
    between : (low, high), optional
        A claim about the replication's estimate, in the estimate's own units, such as
        (2, inf) for "at least 2" or (-1, 1) for "negligible". None is no limit.
    utility : callable, optional
        What a signed Cohen's d is worth, such as `diminishing_utility`. It is much
        faster if it takes arrays.
    n : int, array or Series, optional
        The replication's size in all, in place of `n_ratio`. For a study that is still
        running, give the number yet to come and read `p_sig_combined`.

    Returns
    -------
    DataFrame
        The table with `p_sig`, `p_support`, `p_contradict`, `p_nil`, `llr`,
        `p_sig_combined`, `expected_estimate`, `true_low` and `true_high`, and with
        `p_between` and `expected_utility` if asked for. If you change the scenario,
        p_rep and the interval follow.

    Examples
    --------
    >>> import pandas as pd
    >>> import prep_adapters
    >>> result = pd.DataFrame({"p": [0.01]}).prep.tidy(p="p")
    >>> result.prep.predict()[["p_rep", "p_sig", "p_contradict"]].round(3)
       p_rep  p_sig  p_contradict
    0  0.966  0.668         0.004
    """
    if strong != 0.5:
        strong = check_between("strong", strong, 0.5)
    read = read_own_table(table, "predict")
    if n is not None:
        if n_ratio is not KEEP:
            raise TypeError(
                "Give the replication's size as n= or as n_ratio=, not both."
            )
        n_ratio = _ratio_for(n, read)
    prediction = read.predict(
        n_ratio=n_ratio,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
        alpha=alpha,
        sites=sites,
    )
    e, forecast = prediction.effects, prediction.predictive
    added = {
        "p_sig": forecast.p_sig(),
        "p_support": forecast.p_support(strong),
        "p_contradict": 1 - forecast.p_support(1 - strong),
        "p_nil": forecast.p_support(0.4) - forecast.p_support(0.6),
        "llr": -np.square(e.z) / 2,
        "p_sig_combined": forecast.p_sig_combined(),
        "expected_estimate": prediction.expected_estimate(),
        **prediction.true_effect(),
    }
    if strong != _STRONG or "rep_strong" in read.owned:
        added["rep_strong"] = np.array(strong)
    if between is not None:
        added |= _p_between(prediction, between)
    if utility is not None:
        added["expected_utility"] = _expected_utility(prediction, utility)
    return write_table(prediction, added, onto=read)


def diminishing_utility(d: ArrayLike, *, power: float = 0.5) -> Any:
    """Value an effect with diminishing returns, and a harm as much as a gain.

    Parameters
    ----------
    d : float or array
        The signed effect.
    power : float
        Between 0 and 1. The smaller it is, the less a larger effect adds.

    Returns
    -------
    float or array
        The sign of d times its size to the `power`.

    Examples
    --------
    >>> import prep_adapters as prep
    >>> prep.diminishing_utility([-0.25, 0.25, 1])
    array([-0.5,  0.5,  1. ])
    """
    return np.copysign(
        np.abs(d) ** (1 if power == 1 else check_between("power", power)), d
    )


def _ratio_for(n: Numbers, read: Table) -> Floats:
    e = read.effects
    own = study_size(e)[0]
    if np.any(np.isnan(own) & known(e.z)):
        raise ValueError(
            "n= needs each study's own size, and some rows have no n. Pass it to tidy, "
            "as in tidy(..., n=120), or give the replication's size as n_ratio=."
        )
    ratio = _per_row(n, "n", e, "positive") / np.where(own > 0, own, np.nan)
    return np.broadcast_to(fill(ratio, 1), e.z.size)


def _per_row(values: Any, name: str, e: Effects, allowed: Range = "any") -> Floats:
    found = numbers(in_row_order(values, name, e), name, allowed)
    if found.size not in (1, e.z.size) or np.isnan(found).any():
        raise ValueError(f"{name} must be one number, or one per row.")
    return found


def _p_between(prediction: Prediction, between: Any) -> dict[str, Floats]:
    if not isinstance(between, tuple | list) or len(between) != 2:
        raise TypeError(f"between must be a pair (low, high), got {shown(between)}.")
    e = prediction.effects
    low, high = (
        _per_row(default if limit is None else limit, "each limit of between", e)
        for limit, default in zip(between, (-np.inf, np.inf), strict=True)
    )
    if not (low < high).all():
        raise ValueError(f"between={shown(between)} must have the lower limit first.")
    chance = prediction.replication.between(e.to_working(low), e.to_working(high))
    if np.isnan(chance).all() and known(e.z).any():
        cause = f" ({TOO_COARSE})" if np.any(e.doubt == TOO_COARSE) else ""
        raise ValueError(
            "between= needs a signed estimate with its standard error, and no row has "
            f"both `estimate` and `std_error`{cause}."
        )
    return {"p_between": chance, "between_low": low, "between_high": high}


def _expected_utility(prediction: Prediction, utility: Any) -> Floats:
    if not callable(utility):
        raise TypeError(
            "utility must be a function of d, such as prep.diminishing_utility, got "
            f"{shown(utility)}."
        )
    try:
        takes_arrays = np.shape(utility(np.array([[-0.5, 0.5]]))) == (1, 2)
    except (TypeError, ValueError):  # written with `if` or the math module
        takes_arrays = False
    e, forecast = prediction.effects, prediction.predictive
    signed = e.of_scale("signed")
    if np.any(signed & known(e.z)) and np.isnan(e.d_se).all():
        raise ValueError(
            "utility= needs the column d_se. Pass design= or d_se= to tidy."
        )
    d = fill(np.where(e.scale == "d", e.estimate, e.detail("d")), forecast.z * e.d_se)
    with np.errstate(all="ignore"):
        worth = fill(np.abs(d / forecast.z), e.d_se)
    spread = np.where(signed, e.d_se, np.nan) * forecast.sd
    in_d = Replication(forecast.weight, forecast.centres(d, worth), spread, np.inf)
    return in_d.expect(utility if takes_arrays else np.vectorize(utility, [float]))
