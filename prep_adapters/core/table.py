"""The table: one function reads it, and one writes it."""

import copy
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import listed
from prep_adapters.checks.frames import free_name
from prep_adapters.checks.numbers import numbers
from prep_adapters.checks.rounding import rounding_error
from prep_adapters.core import glossary, notes
from prep_adapters.core.agreement import check_facts
from prep_adapters.core.assemble import make_frame
from prep_adapters.core.effects import (
    CHI_SQUARE,
    NO_TEST,
    NUMBER_FIELDS,
    TEXT_FIELDS,
    Effects,
)
from prep_adapters.core.format1 import KEY_NAMES_TAKEN, migrate
from prep_adapters.core.ownership import SUFFIX, VERB_COLUMNS, OurColumns
from prep_adapters.core.prediction import Prediction, is_pooled
from prep_adapters.core.scenario import ONE_SE, RECORDED, Scenario, prior_per_row
from prep_adapters.theory.arrays import fill, known
from prep_adapters.theory.priors import parse_prior

_CORE = list(glossary.CORE)
_BEFORE_DETAILS = _CORE[: _CORE.index("d_se")]
_AFTER_DETAILS = _CORE[_CORE.index("d_se") : _CORE.index("note")]
_DETAILS = [x for x in glossary.POOL | glossary.DETAILS if x not in vars(Effects())]


@dataclass(frozen=True)
class Table:
    """A frame of results, with the rows and the scenario that it holds.

    `original` is the rows as the frame has them, if `effects` has been changed since.
    """

    owned: OurColumns
    effects: Effects
    scenario: Scenario
    original: Effects | None = None

    def predict(self, **options: object) -> Prediction:
        """Forecast under the recorded scenario, as changed by a verb's options."""
        return Prediction.of(self.effects, self.scenario.updated(**options))


def read_table(owned: OurColumns, verb: str) -> Table:
    """Read a tidy table's rows and scenario, and check that its numbers still agree."""
    _check_columns(owned, verb)
    fields = {name: owned.numbers(name) for name in NUMBER_FIELDS}
    fields |= {name: owned.texts(name) for name in TEXT_FIELDS if name in owned}
    symbol = fields.get("statistic_name", np.array(""))
    # JSON has no infinity, and stores the df of z and chi-square as missing.
    normal = (symbol == "z") | (symbol == CHI_SQUARE)
    fields["df"] = fill(fields["df"], np.where(normal, np.inf, np.nan))
    details = {name: owned.series(name).array for name in _DETAILS if name in owned}
    details |= {
        name: owned.texts(name) for name in ("correction", "on") if name in owned
    }
    effects = Effects(
        **fields,
        bound=owned.bound(),
        tested=np.asarray(fields.get("method", "") != NO_TEST),
        keys=owned.keys,
        details=details,
        index=owned.frame.index,
    )
    scenario = read_scenario(owned)
    return Table(owned, check_facts(migrate(effects), owned, scenario), scenario)


def read_scenario(owned: OurColumns) -> Scenario:
    """Return the scenario that a table of any kind records."""
    recorded = {
        name: fill(owned.numbers(column), default)
        for name, (column, default) in RECORDED.items()
    }
    # A plan that no size reaches has an infinite ratio, which JSON stores as missing.
    lost = np.isnan(owned.numbers("n_ratio")) & known(owned.numbers("ceiling"))
    recorded["n_ratio"] = numbers(
        np.where(lost, np.inf, recorded["n_ratio"]), "n_ratio", "df"
    )
    numbers(recorded["realization_variance"], "realization_variance", "not negative")
    for name in ("alpha", "sites"):
        numbers(recorded[name], RECORDED[name][0], "positive")
    level = fill(owned.numbers("ri_level"), 0.95)
    level = np.where(owned.texts("level") == "se", ONE_SE, level)
    if level.size and level.min() == level.max():
        level = np.array(level.flat[0])
    codes, texts = pd.factorize(np.ravel(owned.texts("prior")))
    prior = prior_per_row([parse_prior(text or "flat") for text in texts], codes)
    return Scenario(prior=prior, level=level, **recorded)


def write_table(
    prediction: Prediction,
    added: Mapping[str, Any] | None = None,
    *,
    onto: Table | None = None,
    sized: bool = False,
    single: bool = False,
) -> pd.DataFrame:
    """Return the rows and their forecast as a table, and warn of any that failed.

    Parameters
    ----------
    added : mapping, optional
        A verb's own columns, which go on the end. Its "note" joins the rows' notes.
    onto : Table, optional
        The table that the rows came from. Its index and its user's columns are kept,
        and what other verbs forecast under another scenario is dropped.
    sized : bool
        Whether the verb chose `n_ratio`, which is then always shown.
    single : bool
        Whether one comparison was asked for, so that its failure is an error.
    """
    e = prediction.effects
    scenario = prediction.scenario
    added = dict(added or {})
    problem = notes.first_text(e.problem, prediction.problems())
    notes.report_rows(e.z.size, problem, e.doubt, single=single)
    with_facts = onto is None or onto.owned.is_tidy
    forecast = prediction.columns(confidence=with_facts)
    record = scenario.columns()
    record = {"n_ratio": np.asarray(scenario.n_ratio), **record} if sized else record
    record = {name: record[name] for name in glossary.SCENARIO if name in record}
    same = not sized and _is_recorded(onto, scenario, forecast["p_rep"])
    note = e.note
    if onto is not None:
        renewed = (
            notes.NO_D_SE,
            notes.NO_ESTIMATE,
            *(() if same else notes.ABOUT_SIZE),
        )
        note = notes.without(note, *renewed, *filter(None, set(e.doubt.flat)))
    note = notes.join_notes(problem, e.doubt, note, added.pop("note", ""))
    if with_facts:
        ours = (
            _fact_columns(e) | record | {"note": note, "p_value": e.p_value} | forecast
        )
        if is_pooled(e).any():
            ours |= prediction.true_effect()
    else:
        ours = _added_columns(prediction, forecast, record) | {"note": note}
        if same:  # rows read back from p_rep have no interval
            ours = {name: x for name, x in ours.items() if not name.startswith("ri_")}
    if onto is None:
        index = e.z.size if e.index is None else e.index
        return make_frame(with_keys(e.keys, ours | added), index)
    return _write_onto(onto, e, ours, added, keep_forecasts=same)


def with_keys(
    keys: Mapping[Hashable, Any], columns: Mapping[str, Any]
) -> dict[Any, Any]:
    """Return the keys and then the columns; a key with one of our names gets "_by"."""
    if not keys:
        return dict(columns)
    ours = {*KEY_NAMES_TAKEN, *columns}
    renamed = {
        free_name(name, {*ours, *keys}, "_by") if name in ours else name: values
        for name, values in keys.items()
    }
    return {**renamed, **columns}


def _fact_columns(e: Effects) -> dict[str, Any]:
    columns = {name: getattr(e, name) for name in _BEFORE_DETAILS}
    if np.isfinite(e.n).all() and not np.count_nonzero(e.n % 1):
        columns["n"] = e.n.astype(np.int64)
    columns |= e.details
    if np.count_nonzero(e.has_own_null):
        columns["null_value"] = fill(e.null_value, e.of_scale("null"))
    if np.count_nonzero(e.term_type):
        columns["term_type"] = e.term_type
    return columns | {name: getattr(e, name) for name in _AFTER_DETAILS}


def _added_columns(
    prediction: Prediction, forecast: dict[str, Any], record: dict[str, Any]
) -> dict[str, Any]:
    """Return what `add` puts on a user's table: only what departs from the default."""
    e, scenario = prediction.effects, prediction.scenario
    columns = {name: forecast[name] for name in ("p_rep", "ri_low", "ri_high")}
    if np.count_nonzero(scenario.level != 0.95):
        columns["ri_level"] = forecast["ri_level"]
    columns |= record
    # Under these, p_rep alone no longer gives back the evidence.
    if record.keys() & {"n_ratio", "realization_variance", "prior"}:
        columns["z"] = e.z
    if scenario.in_d_units().any():
        columns["d_se"] = e.d_se
    return columns | ({"bound": e.bound} if e.bound.any() else {})


def _is_recorded(table: Table | None, scenario: Scenario, p_rep: Any) -> bool:
    """Tell whether a forecast is the one that the table already holds."""
    if table is None or "p_rep" not in table.owned:
        return False
    before, after = (
        x.columns() | {"level": x.level} for x in (table.scenario, scenario)
    )
    if before.keys() != after.keys() or any(
        np.any(before[k] != after[k]) for k in after
    ):
        return False
    old_p_rep = table.owned.numbers("p_rep")
    gap = np.abs(old_p_rep - p_rep)
    return not (
        np.any(gap > 1e-9) and np.any(gap > 1e-9 + 2 * rounding_error(old_p_rep))
    )


def _write_onto(
    table: Table,
    e: Effects,
    ours: dict[str, Any],
    added: dict[str, Any],
    *,
    keep_forecasts: bool,
) -> pd.DataFrame:
    """Put our columns into a user's frame, each in the place that it had."""
    owned, frame = table.owned, table.owned.frame
    stale = {*glossary.SCENARIO, *(["null_value"] if owned.is_tidy else [])}
    stale |= {"ri_level"} if "ri_low" in ours else set()
    if not keep_forecasts:
        stale.update(*VERB_COLUMNS.values())
    gone = {owned.labels.get(name) for name in stale - ours.keys()}
    places = {label: at for at, label in enumerate(frame.columns.get_level_values(0))}
    order = [
        at
        for at, x in enumerate(frame.columns.get_level_values(0))
        if x not in gone or x is None
    ]
    taken = {*places, *frame.index.names} - gone
    if "p_rep" in taken and owned.labels.get("p_rep") != "p_rep":
        taken.update(glossary.SCENARIO)  # or ours would seem to describe that p_rep
    if not owned.is_tidy:
        taken.update(("z", "d_se"))
    read = table.original or table.effects
    before = _fact_columns(read) if owned.is_tidy else {}
    new: dict[Hashable, Any] = {}
    after = len(order)
    for name, values in (ours | added).items():
        label = owned.labels.get(name)
        if label in places and label not in gone:
            after = order.index(places[label]) + 1
            if name in before and (
                values is before[name] or (name == "n" and e.n is read.n)
            ):
                continue
            order[after - 1] = frame.shape[1] + len(new)
        elif (
            label is not None and label not in places
        ):  # the user moved it to the index
            continue
        else:
            after = len(order) if name in added else after
            order.insert(after, frame.shape[1] + len(new))
            label, after = free_name(name, taken, SUFFIX), after + 1
        new[label] = values
    columns = make_frame(new, frame.index)
    if (depth := frame.columns.nlevels) > 1:
        columns.columns = pd.MultiIndex.from_tuples(
            [(x, *[""] * (depth - 1)) for x in new]
        )
    columns.columns.names = frame.columns.names
    result = pd.concat([frame, columns], axis=1).iloc[:, order].copy(deep=False)
    result.attrs = copy.deepcopy(frame.attrs)
    return result


def _check_columns(owned: OurColumns, verb: str) -> None:
    """Raise if a column is gone that cannot have been empty."""
    needed = ["z", "scale", "bound", "p_value", "p_rep"]
    symbols = set(owned.texts("statistic_name").flat)
    has_interval = known(owned.numbers("ri_low")).any()
    needed += ["estimate", "std_error"] if has_interval else []
    needed += ["statistic"] if symbols - {""} else []
    if CHI_SQUARE in symbols or ("F" in symbols and "df" in owned):
        needed.append("df_num")
    few_df = np.any(np.abs(owned.numbers("statistic") - owned.numbers("z")) > 1e-3)
    t_interval = has_interval and few_df and symbols <= {"t", ""}
    needed += ["df"] if t_interval or ("F" in symbols and "df_num" in owned) else []
    present = owned.labels if owned.kind == "tidy" else owned.frame.columns
    missing = [name for name in needed if name not in present]
    if missing or owned.kind != "tidy":
        fault = (
            f"lacks {listed(missing)}" if missing else "has a `scale` that is not ours"
        )
        raise KeyError(
            f"{verb} needs a tidy table, and this one {fault}. Make one with an "
            "analysis such as df.prep.ttest, or with prep.tidy or prep.add, and keep "
            "its columns."
        )
