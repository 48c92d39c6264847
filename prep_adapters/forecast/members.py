"""The results that a joint probability is about."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import patsy

from prep_adapters.adapters.reading import (
    is_several,
    own_labels,
    read_own_table,
    read_result,
)
from prep_adapters.checks.errors import listed, shown, suggestion
from prep_adapters.checks.numbers import numbers
from prep_adapters.core.effects import CONTRAST, INTERCEPT, Effects
from prep_adapters.core.evidence import complete
from prep_adapters.core.index_labels import named_by_index
from prep_adapters.core.notes import select_text
from prep_adapters.core.ownership import OurColumns
from prep_adapters.core.prediction import Prediction
from prep_adapters.core.scenario import DEFAULT, KEEP, Scenario
from prep_adapters.core.table import read_scenario
from prep_adapters.core.terms import is_intercept, is_residual
from prep_adapters.theory.arrays import Array, Floats, Mask, known


@dataclass(frozen=True)
class Members:
    """Rows, each with its own chance of the same sign and of significance."""

    effects: Effects
    scenario: Scenario
    p_rep: Floats
    p_sig: Floats

    @classmethod
    def of(cls, prediction: Prediction) -> "Members":
        """Take the chances from a forecast."""
        forecast = prediction.predictive
        return cls(
            prediction.effects, prediction.scenario, forecast.p_rep(), forecast.p_sig()
        )

    def labels(self) -> Array:
        """Return each row's term, or else its place in the index."""
        e = self.effects
        index = np.arange(e.size) if e.index is None else e.index.to_numpy(object)
        return np.where(e.term.astype(bool), e.term, index)

    def counted(self, terms: list[str] | None) -> Mask:
        """Mark the rows that count: the given terms, or every test of an effect."""
        e = self.effects
        term = np.broadcast_to(self.effects.term, self.p_rep.shape)
        if terms is not None:
            if unknown := [name for name in terms if name not in term]:
                raise KeyError(
                    f"terms= names {shown(unknown[0])}, which is not a term."
                    f"{suggestion(unknown[0], term)} The terms are {listed(term, 20)}."
                )
            return np.isin(term, np.array(terms, object))
        residual = is_residual(e.term) & np.isnan(self.p_rep)
        counted = e.tested & (e.term_type != INTERCEPT) & ~residual
        if not counted.any():
            raise ValueError(
                "joint needs at least one row that is not an intercept or residual."
            )
        return np.asarray(counted)


def members_of_table(frame: pd.DataFrame, options: Mapping[str, Any]) -> Members:
    """Read a tidy table, the output of `add`, or any other table with a p_rep."""
    owned = OurColumns.of(frame)
    changed = any(x is not KEEP for x in options.values())
    scenario = read_scenario(owned)
    try:
        return Members.of(read_own_table(frame, "joint").predict(**options))
    except (KeyError, ValueError):
        if changed or owned.kind in ("tidy", "joint") or "p_rep" not in owned:
            raise
    # The evidence is gone, but the product needs only each row's p_rep.
    p_rep = numbers(owned.series("p_rep"), "p_rep", "p")
    rows = named_by_index(
        Effects(**own_labels(frame), bound=owned.bound(), index=frame.index)
    )
    rows = rows.replace(
        scale="unsigned", term_type=select_text((is_intercept(rows.term), INTERCEPT))
    )
    return Members(rows, scenario, p_rep, np.full(p_rep.shape, np.nan))


def members_of_fit(
    fit: object, terms: list[str] | None, options: Mapping[str, Any]
) -> tuple[Prediction, Floats | None]:
    """Return the forecast for a fit's terms and contrasts, and their correlation."""
    if is_several(fit):
        raise TypeError(
            "joint takes a table or one fitted model. For several, pass prep.tidy(...)."
        )
    e = read_result(fit, {})[0]
    contrasts = [term for term in terms or [] if term not in e.term]
    if contrasts and e.covariance is not None:
        e = _with_contrasts(e, contrasts)
    prediction = Prediction.of(e, DEFAULT.updated(**options))
    if e.covariance is None:
        return prediction, None
    with np.errstate(all="ignore"):
        sd = np.sqrt(np.diag(e.covariance))
        return prediction, e.covariance / sd / sd[:, None]


def _with_contrasts(e: Effects, contrasts: list[str]) -> Effects:
    """Add a row for each contrast of the coefficients."""
    terms = np.broadcast_to(e.term, e.size).tolist()
    if len(set(terms)) < len(terms) or np.any(e.scale != "linear"):
        raise ValueError("Contrasts need a fit with one coefficient for each term.")
    weights, nulls = [], []
    for text in contrasts:
        try:
            constraint = patsy.DesignInfo(terms).linear_constraint(text)
        except patsy.PatsyError:
            raise KeyError(
                f"terms= names {shown(text)}, which is not a term or a contrast of "
                f"terms.{suggestion(text, terms)} The terms are {listed(terms, 20)}."
            ) from None
        if len(constraint.coefs) > 1:
            raise ValueError(
                f"terms= takes one contrast in each entry, got {shown(text)}."
            )
        weights.append(constraint.coefs[0])
        nulls.append(constraint.constants.item())
    matrix, usable = np.vstack([np.eye(e.size), weights]), known(e.z)
    covariance = matrix @ np.nan_to_num(np.asarray(e.covariance)) @ matrix.T
    added = Effects(
        term=contrasts,
        term_type=CONTRAST,
        method="contrast",
        estimate=matrix[e.size :] @ np.nan_to_num(e.estimate),
        std_error=np.sqrt(np.diag(covariance)[e.size :]),
        null_value=nulls,
        df=np.nanmin(np.append(e.df, np.inf)),
        n=e.n.flat[0],
        d_se=e.d_se.flat[0],
        problem=select_text(
            (
                np.any(np.array(weights)[:, ~usable], axis=1),
                "it uses a term that has no test",
            )
        ),
    )
    return Effects.stack([e, complete(added)]).replace(covariance=covariance)
