"""Gather the rows, and their scenario, from whatever a user hands over."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from prep_adapters.adapters.hints import HINTS, adapter_hints, apply_hints
from prep_adapters.adapters.other_frames import to_pandas
from prep_adapters.adapters.registry import adapter_for, parameters, run_adapter
from prep_adapters.adapters.roles import read_roles
from prep_adapters.adapters.sheet import Sheet
from prep_adapters.checks.errors import listed
from prep_adapters.checks.frames import check_frame, holds_text, texts
from prep_adapters.checks.rounding import Printed, agree, rounding_error
from prep_adapters.core.effects import Effects
from prep_adapters.core.evidence import complete
from prep_adapters.core.index_labels import named_by_index, with_user_labels
from prep_adapters.core.notes import OMNIBUS, without
from prep_adapters.core.ownership import ROLES_ATTRIBUTE, OurColumns
from prep_adapters.core.scenario import DEFAULT, Scenario
from prep_adapters.core.table import Table, read_scenario, read_table
from prep_adapters.core.terms import holds_terms
from prep_adapters.theory.arrays import EPSILON, Array, known
from prep_adapters.theory.scores import z_from_tail


def read_result(result: object, roles: Mapping[str, Any]) -> tuple[Effects, Scenario]:
    """Return one result's completed rows, and the scenario that it records."""
    named = [role for role in roles if role not in HINTS]  # those that hold evidence
    result = to_pandas(result) if named else as_table(result)
    sheet, scenario = Sheet(result, roles), DEFAULT
    if isinstance(result, pd.DataFrame):
        owned = OurColumns.of(result)
        if owned.kind in ("tidy", "added"):
            scenario = read_scenario(owned)
            if not named:
                effects = read_own_table(result, "tidy", roles).effects
                return named_by_index(effects), scenario
        elif owned.kind == "joint":
            raise ValueError(
                "A joint table holds no results. Pass those that it joins."
            )
        effects = _read_frame(sheet, owned.keys if owned.kind == "tidy" else {})
    elif named:
        raise TypeError(
            f"{named[0]}= names a column, but the result is a {type(result).__name__}, "
            "not a pandas, Polars or Arrow table. Leave it out."
        )
    else:
        effects = apply_hints(run_adapter(result, adapter_hints(sheet)), sheet)
    return complete(named_by_index(effects)), scenario


def read_several(results: Any, roles: Mapping[str, Any]) -> tuple[Effects, Scenario]:
    """Return a list, dict or Series of results, stacked and labelled by `source`."""
    parts, scenarios = [], []
    for label, result in _unpack(results):
        try:
            effects, scenario = read_result(result, roles)
        except (KeyError, TypeError, ValueError) as error:
            error.add_note(f"This is about the result at {list(label)}.")
            raise
        keys = dict(effects.keys)
        inner = keys.pop("source", None)  # from a table that was stacked before
        parts.append(effects.replace(keys=_source_keys(results, label, inner) | keys))
        scenarios.append(scenario)
    return Effects.stack(parts), Scenario.stack(
        scenarios, [part.size for part in parts]
    )


def as_table(result: object) -> object:
    """Return a Polars or Arrow table as pandas, unless its class has an adapter."""
    if isinstance(result, pd.DataFrame) or adapter_for(result):
        return result
    return to_pandas(result)


def is_several(result: object) -> bool:
    """Tell whether `result` is a collection of results."""
    # Subclasses are left whole: a statsmodels table is a list, and a bunch a dict.
    if isinstance(result, pd.Series):
        return result.dtype == object
    mapping = isinstance(result, Mapping) and adapter_for(result) is None
    return type(result) is list or mapping


def read_own_table(
    frame: object, verb: str, hints: Mapping[str, Any] | None = None
) -> Table:
    """Read a tidy table, or the output of `add`, for a verb or a report."""
    owned = OurColumns.of(frame := check_frame(to_pandas(frame), verb))
    if owned.kind == "joint":
        raise ValueError(
            f"{verb} takes results, and this is a joint table. Pass those that it "
            "joins."
        )
    if owned.kind == "added":
        rows = with_user_labels(_added_rows(owned, verb, hints or {}), owned)
        return Table(owned, rows, read_scenario(owned))
    table = read_table(owned, verb)
    if not hints:
        return table
    before = table.effects
    unscored = np.isnan(before.z)
    rows = before.replace(
        statistic=np.where(unscored, np.nan, before.statistic),
        note=without(before.note, OMNIBUS),
    )
    effects = complete(apply_hints(rows, Sheet(frame, hints)))
    # A row that had failed already has its reason in its note.
    effects = effects.replace(problem=np.where(unscored, "", effects.problem))
    return Table(owned, effects, table.scenario, original=before)


def _read_frame(sheet: Sheet, keys: Mapping[Any, Any]) -> Effects:
    """Read a table by the roles named, or else as the output of a known program."""
    table = sheet.table
    assert table is not None
    recognised = adapter_for(table)  # which refuses some tables, whatever their roles
    if any(role not in HINTS for role in sheet.roles):
        effects = read_roles(sheet, sheet.roles.get("alternative"))
        effects = effects.replace(keys=keys, **own_labels(table))
        return apply_hints(effects, sheet, df_is_used=True)
    if recognised is None:
        raise ValueError(
            "This table is not one that prep-adapters recognises, so name the roles "
            "of its columns, as in p='pval', or t='t', df='dof', or estimate='b', "
            f"std_error='se'. Its columns are {listed(table.columns, 20)}. For raw "
            "data, use df.prep.ttest, anova, corr or ols. For a table from R, Stata or "
            "SPSS, keep all of its columns, and check read_csv's sep= and header=."
        )
    effects = run_adapter(table, adapter_hints(sheet))
    if effects.index is None:
        effects = effects.replace(index=table.index)
    # If the adapter has used df= and returned only bounds, do not apply df= again.
    used = "df" in sheet and "df" in parameters(recognised)
    return apply_hints(effects, sheet, df_is_used=used and bool(effects.bound.all()))


def _added_rows(owned: OurColumns, verb: str, hints: Mapping[str, Any]) -> Effects:
    """Read the rows of a table that `add` has been run on.

    They come from the user's own columns: by the roles that `add` noted, or as a
    library's table. A file loses those roles, and then only the evidence is left.
    """
    frame = owned.frame
    theirs = frame.iloc[
        :, : list(frame.columns.get_level_values(0)).index(owned.labels["p_rep"])
    ]
    roles = {**frame.attrs.get(ROLES_ATTRIBUTE, {}), **hints}
    try:
        effects = _read_frame(Sheet(theirs, roles), {})
    except (KeyError, TypeError, ValueError):
        effects = apply_hints(_from_p_rep(owned, verb), Sheet(theirs, hints))
    effects = complete(named_by_index(effects))
    p_rep = owned.numbers("p_rep")
    rounded = np.any(rounding_error(p_rep[known(p_rep)]) > 0)
    if (rounded or not roles) and not _gives_p_rep(effects, owned):
        # p_rep came from roles that were lost, or from digits that were rounded away.
        effects = complete(named_by_index(_from_p_rep(owned, verb)))
    # The warnings were given when the columns were added.
    return effects.replace(
        index=frame.index, note=owned.texts("note"), problem=None, doubt=None
    )


def _gives_p_rep(effects: Effects, owned: OurColumns) -> bool:
    """Tell whether these rows have the evidence that an added table records."""
    if "z" in owned:
        recorded, found = np.abs(owned.numbers("z")), np.abs(effects.z)
    elif _has_plain_p_rep(owned):
        recorded = owned.numbers("p_rep")
        found = special.ndtr(np.abs(effects.z) / np.sqrt(2))
    else:
        return True

    fits = agree(Printed.of(recorded), Printed.of(found, 0))
    return bool(np.all(fits | np.isnan(recorded)))


def _has_plain_p_rep(owned: OurColumns) -> bool:
    """Tell whether a table's scenario leaves p_rep a function of z alone."""
    return read_scenario(owned).columns().keys() <= {"level", "rep_alpha", "rep_sites"}


def _from_p_rep(owned: OurColumns, verb: str) -> Effects:
    bound = owned.bound()
    if "z" in owned:
        z = owned.numbers("z")
    elif _has_plain_p_rep(owned):
        p_rep = Printed.of(owned.numbers("p_rep"))
        # A p_rep of 1 is only a limit: that of its digits, or of a float's.
        certain = p_rep.value == 1
        step = np.min(p_rep.error, initial=0.005, where=known(p_rep.value) & ~certain)
        z = np.sqrt(2) * z_from_tail(
            np.where(certain, max(step, EPSILON), 1 - p_rep.value)
        )
        bound = bound | certain
    else:
        raise ValueError(
            f"{verb} cannot tell which of this table's columns p_rep came from. Name "
            "their roles again, as in table.prep.tidy(p='p'), which keeps its scenario."
        )
    return Effects(
        z=np.abs(z),
        scale="unsigned",
        d_se=owned.numbers("d_se"),
        bound=bound,
        **own_labels(owned.frame),
        index=owned.frame.index,
    )


def own_labels(frame: pd.DataFrame) -> dict[str, Any]:
    """Return the labels that a user's table has for its rows, without being told.

    The terms are in a column called term, or one that names an intercept or a residual.
    """
    text = [(name, x) for name, x in frame.items() if holds_text(x)]
    found = {str(name): x.array for name, x in text if name in ("outcome", "term")}
    for _, values in text:
        if "term" not in found and holds_terms(texts(values)):
            found["term"] = values.array
    return found


def _unpack(result: Any, label: tuple[Any, ...] = ()) -> Iterator[tuple[Any, Any]]:
    if not is_several(result):
        yield label, result
        return
    if not len(result):
        raise ValueError(f"The {type(result).__name__} of results is empty.")
    for key, one in enumerate(result) if type(result) is list else result.items():
        yield from _unpack(one, (*label, key))


def _source_keys(results: Any, label: tuple[Any, ...], inner: Any) -> dict[Any, Array]:
    """Return a result's key or position, or the path to it if results are nested."""
    if (
        isinstance(results, pd.Series)
        and None not in results.index.names
        and len(label) == 1
    ):
        parts = label[0] if results.index.nlevels > 1 else label
        found = {
            name: np.array(x, object)
            for name, x in zip(results.index.names, parts, strict=True)
        }
        return found if inner is None else found | {"source": inner}
    path = " / ".join(map(str, label))
    if inner is not None:
        return {
            "source": np.array([f"{path} / {name}" for name in np.ravel(inner)], object)
        }
    plain = len(label) == 1 and not isinstance(label[0], tuple)
    return {"source": np.array(label[0] if plain else path, object)}
