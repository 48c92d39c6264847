"""The replication being imagined: its size, its sites, its test, and the prior."""

import enum
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final, Literal, TypeAlias

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import check_between, check_choice, shown
from prep_adapters.checks.numbers import Range, numbers
from prep_adapters.core.effects import INTERCEPT, Effects, end_to_end
from prep_adapters.core.index_labels import in_row_order
from prep_adapters.theory.arrays import Array, Floats, Ints, Mask, known
from prep_adapters.theory.priors import (
    FLAT,
    NormalPrior,
    Prior,
    PriorPerRow,
    parse_prior,
)


class Keep(enum.Enum):
    """The default of a scenario option where a table may record one."""

    KEEP = enum.auto()

    def __repr__(self) -> str:
        return "<as recorded>"


KEEP: Final = Keep.KEEP
PriorLike: TypeAlias = Prior | str | None
Level: TypeAlias = float | Literal["se"]
Design: TypeAlias = Literal["two-sample", "paired", "one-sample"]

# Stands for level="se" among the levels, which are otherwise between 0 and 1.
ONE_SE = -1.0
# The column that records each number of the scenario, and its default.
RECORDED = {
    "n_ratio": ("n_ratio", 1.0),
    "realization_variance": ("realization_variance", 0.0),
    "alpha": ("rep_alpha", 0.05),
    "sites": ("rep_sites", 1.0),
}
_RANGES: dict[str, Range] = {"n_ratio": "df", "realization_variance": "not negative"}


@dataclass(frozen=True)
class Scenario:
    """Checked scenario options. Each holds one value, or one per row.

    `prior` is None while an empirical prior waits for the rows to learn from, and a
    Series stays one until `for_rows` matches it to them.
    """

    n_ratio: Any = 1.0
    realization_variance: Any = 0.0
    prior: Prior | None = FLAT
    level: Any = 0.95
    alpha: Any = 0.05
    sites: Any = 1.0

    def updated(self, **options: object) -> "Scenario":
        """Return the scenario with a user's options, except those left at KEEP."""
        given = {
            k: _read(k, value) for k, value in options.items() if value is not KEEP
        }
        return replace(self, **given) if given else self

    @classmethod
    def stack(cls, parts: Sequence["Scenario"], sizes: Sequence[int]) -> "Scenario":
        """Return the scenario of tables that are put one under another."""
        stacked = {
            name: end_to_end([getattr(part, name) for part in parts], sizes)
            for name in (*RECORDED, "level")
        }
        priors: list[Prior] = []
        codes = []
        for part in parts:
            own, own_codes = part.priors()
            codes.append(own_codes + len(priors))
            priors += own
        return cls(prior=prior_per_row(priors, end_to_end(codes, sizes)), **stacked)

    def priors(self) -> tuple[tuple[Prior, ...], Ints]:
        """Return the distinct priors, and which of them each row has."""
        if isinstance(self.prior, PriorPerRow):
            return self.prior.priors, self.prior.codes
        return (self.prior or FLAT,), np.array(0)

    def of_prior(self, fact: Callable[[Prior], Any]) -> Array:
        """Return a fact about each row's prior."""
        priors, codes = self.priors()
        return np.asarray(np.array([fact(prior) for prior in priors])[codes])

    def for_rows(self, effects: Effects) -> "Scenario":
        """Match the options to these rows, and check that they suit them."""
        matched = {}
        for name in _RANGES:
            values = getattr(self, name)
            if isinstance(values, pd.Series):
                values = in_row_order(values, name, effects)
                matched[name] = values = values.to_numpy()
            if np.size(values) not in (1, effects.z.size):
                raise ValueError(
                    f"{name} has {np.size(values)} values for {effects.z.size} rows. "
                    "Give one number, or one per row."
                )
        scenario = replace(self, **matched) if matched else self
        if scenario.prior != FLAT or np.count_nonzero(scenario.realization_variance):
            scenario._check_units(effects)
        return scenario

    def with_flat_intercepts(self, effects: Effects) -> "Scenario":
        """Give intercepts the flat prior, in place of one learned from effects."""
        if (
            self.prior == FLAT
            or not (intercept := effects.term_type == INTERCEPT).any()
        ):
            return self
        priors, codes = self.priors()
        learned = self.of_prior(lambda prior: not isinstance(prior, NormalPrior))
        codes = np.where(intercept & learned, len(priors), codes)
        return replace(self, prior=prior_per_row([*priors, FLAT], codes))

    def h(self, d_se: Floats) -> Floats:
        """Return the realization variance in units of the squared standard error."""
        variance = self.realization_variance
        if not np.count_nonzero(variance):
            return np.array(0.0)
        return np.where(variance == 0, 0.0, variance / np.square(d_se))

    def in_d_units(self) -> Mask:
        """Mark the rows whose forecast needs the standard error of Cohen's d."""
        normal = self.of_prior(lambda prior: isinstance(prior, NormalPrior))
        return np.asarray(normal | (self.realization_variance > 0))

    def columns(self) -> dict[str, Any]:
        """Return the columns that record whatever differs from the default."""
        columns = {
            column: np.asarray(getattr(self, name), float)
            for name, (column, default) in RECORDED.items()
            if np.count_nonzero(getattr(self, name) != default)
        }
        if self.prior != FLAT:
            columns["prior"] = self.of_prior(str).astype(object)
        if np.count_nonzero(self.level == ONE_SE):
            columns["level"] = np.where(self.level == ONE_SE, "se", "").astype(object)
        return columns

    def _check_units(self, e: Effects) -> None:
        scored = known(e.z)
        if (self.in_d_units() & scored).any() and np.isnan(e.d_se).all():
            raise ValueError(
                "realization_variance and NormalPrior are in units of Cohen's d, and "
                "d's standard error is not known here (the design is not recorded, or "
                "n is 4 or less). Pass design='two-sample', 'paired' or 'one-sample' "
                "(with n= if there is no df), or d_se=, to tidy, add or from_*."
            )
        directed = self.of_prior(lambda prior: getattr(prior, "mean", 0) != 0)
        if (directed & ~e.of_scale("signed") & scored).any():
            raise ValueError(
                "A NormalPrior with a non-zero mean needs each result's sign, which "
                "F, chi-square and two-sided p values lack. Use a mean of 0, or give "
                "a signed statistic."
            )
        scale = self.of_prior(lambda prior: prior.scale).astype(object)
        other = (scale != "") & (scale != e.scale) & (e.term_type != INTERCEPT) & scored
        if other.any():
            wanted, found = (
                np.broadcast_to(x, other.shape)[other][0] for x in (scale, e.scale)
            )
            raise ValueError(
                f"This prior was fitted to estimates on the scale {wanted!r}, and "
                f"some rows are on the scale {found!r}. Use rescale before giving the "
                "prior, or fit a prior on these rows' scale."
            )
        if (scale != "").any() and scored.any() and np.isnan(e.estimate).all():
            raise ValueError(
                "This prior is about estimates, and these results have none. Use a "
                "table with estimates, or a prior from fit_prior(past, on='z')."
            )


DEFAULT = Scenario()


def prior_per_row(priors: Sequence[Prior], codes: Ints) -> Prior:
    """Return the prior under which row i has `priors[codes[i]]`."""
    used = list(dict.fromkeys(priors[code] for code in np.unique(codes)))
    if len(used) < 2:
        return used[0] if used else FLAT
    places = np.array([used.index(prior) if prior in used else -1 for prior in priors])
    return PriorPerRow(tuple(used), places[codes])


def _read(name: str, value: object) -> Any:
    if name == "prior":
        return _read_prior(value)
    if name == "level" and isinstance(value, str):
        check_choice("level", value, ["se"])
        return ONE_SE
    if name in ("level", "alpha"):
        return check_between(name, value)
    if name == "sites":
        if check_between(name, value, 0, math.inf) % 1:
            raise ValueError(f"sites must be a whole number, got {shown(value)}.")
        return float(value)  # type: ignore[arg-type]
    found = numbers(value, name, _RANGES[name])
    if not found.ndim and math.isnan(found):
        raise ValueError(f"{name} must be a number, got {value}. Leave it out.")
    return pd.Series(found, value.index) if isinstance(value, pd.Series) else found


def _read_prior(prior: object) -> Prior | None:
    if prior is None or isinstance(prior, Prior):
        return prior or FLAT
    if not isinstance(prior, str):
        raise TypeError(
            f"prior must be a name such as 'published', a prep.NormalPrior or the "
            f"result of prep.fit_prior, got {shown(prior)}."
        )
    return None if prior.strip().lower() == "empirical" else parse_prior(prior)
