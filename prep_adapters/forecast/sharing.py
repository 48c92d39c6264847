"""What a table shows about how its rows are related: their data, units and direction.

Each function takes `sets`, a code for each row: rows with the same code are looked at
together, and rows with -1 are left out.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import listed, shown, warn
from prep_adapters.checks.frames import label_text, texts
from prep_adapters.core.effect_names import about, in_outcome_units
from prep_adapters.core.effects import CONTRAST, MODEL_TERM, Effects
from prep_adapters.core.evidence import group_sizes
from prep_adapters.core.index_labels import all_keys
from prep_adapters.core.terms import matches
from prep_adapters.theory.arrays import Array, Mask
from prep_adapters.theory.designs import TWO_SAMPLE

ONE_MODEL = "they are terms of one model"
CONTRASTS = "they are contrasts of one model"
_LEVEL = re.compile(r"(?:C\()?([^\[,()]+)[^\[]*\[(?:[TS]\.)?([^\]]*)\]")


def shared_data(e: Effects, sets: Array) -> str:
    """Say how the rows of one set are seen to rest on the same data, or ""."""
    if _holds_a_total(e, sets):
        return "one is the total of the others"
    if e.outcome.size == e.term.size == 1:
        return ""
    keys = {f"key {at}": values for at, values in enumerate(all_keys(e).values())}
    group, reference = _named_sides(e)
    facts = {"outcome": e.outcome, "term": e.term, "n": e.n, "type": e.term_type}
    facts |= {"group": group, "reference": reference, "r": e.scale == "correlation"}
    facts |= dict(zip(("n_group", "n_reference"), group_sizes(e), strict=True))
    rows, study = _frame(sets, keys | facts), ["set", *keys]
    # Rows that repeat a label are repeats of a study, not parts of one.
    rows = rows.drop_duplicates([*study, "outcome", "term"])
    rows = rows[rows.duplicated(study, keep=False)]
    sides = pd.concat(
        rows[study].assign(side=rows[x], n=rows[f"n_{x}"])
        for x in ("group", "reference")
    )
    if common := _used_twice(sides[sides["side"] != ""], study):
        return f"several use the group {shown(common)}"
    rows = rows[rows["group"] == ""]
    typed = rows[rows["type"] != ""]
    together = typed[typed.duplicated([*study, "n", "outcome"])]
    if len(together):
        return CONTRASTS if (together["type"] == CONTRAST).any() else ONE_MODEL
    rows = rows[(rows["outcome"] != "") & rows["n"].notna()]
    if rows.duplicated([*study, "n", "term"]).any():
        return "they are outcomes measured on the same rows"
    columns = pd.concat(
        rows.loc[rows["r"], [*study, "n"]].assign(side=rows[x])
        for x in ("outcome", "term")
    )
    same_pair = np.sort(rows[["outcome", "term"]].to_numpy(), axis=1)
    repeats = rows[study].assign(a=same_pair[:, 0], b=same_pair[:, 1]).duplicated()
    shared = _used_twice(columns.drop(rows.index[repeats], errors="ignore"), study)
    return "several correlate the same column" if shared else ""


def _holds_a_total(e: Effects, sets: Array) -> bool:
    """Tell whether a row's group is the other rows' together, as over segments."""
    if "mean_group" not in e.details or sets.size < 3:
        return False
    n = group_sizes(e)[0]
    rows = _frame(sets, {"n": n, "sum": n * e.detail("mean_group")})
    by_set = rows.groupby("set")
    halves = np.isclose(by_set.transform("sum"), 2 * rows[["n", "sum"]], 1e-9, 0)
    several = by_set["n"].transform("size").to_numpy() > 2
    return bool(np.any(halves.all(axis=1) & several))


def _used_twice(sides: pd.DataFrame, study: list[str]) -> str:
    """Return a `side` that one study has twice, with about the same `n`; or ""."""
    sides = sides.sort_values("n")
    before = sides.groupby([*study, "side"], dropna=False, sort=False)["n"].shift()
    twice = sides.duplicated([*study, "side"]).to_numpy() & ~(
        sides["n"].to_numpy() > 1.25 * before.to_numpy()
    )
    return str(sides["side"].to_numpy()[twice][0]) if twice.any() else ""


def check_same_direction(e: Effects, sets: Array, verb: str) -> None:
    """Raise if the rows of one set are seen to be taken in opposite directions."""
    if e.term.size == 1 and "group" not in e.details:
        return
    group, reference = _named_sides(e)
    if group.size > 1 and reference.size > 1:
        _warn_of_other_groups(
            _frame(sets, {"group": group, "reference": reference}), verb
        )
    # The slope of a 0/1 predictor is the difference "1 - 0".
    slope = (e.term_type == MODEL_TERM) & (e.design == TWO_SAMPLE)
    slope = slope & ~matches(e.term, r"\[") & (group == "")
    group, reference = np.where(slope, "1", group), np.where(slope, "0", reference)
    rows = _frame(
        sets, {"term": e.term, "group": group, "reference": reference}
    ).drop_duplicates()
    read = {term: _read_term(term) for term in set(rows["term"])}
    parsed = pd.DataFrame(
        [read[x] for x in rows["term"]],
        rows.index,
        ["factor", "first", "second"],
        object,
    )
    rows = rows.assign(
        factor=parsed["factor"],
        group=rows["group"].where(rows["group"] != "", parsed["first"]).str.casefold(),
        reference=rows["reference"]
        .where(rows["reference"] != "", parsed["second"])
        .str.casefold(),
    )
    sided = rows[(rows["group"] != "") & (rows["group"] != rows["reference"])]
    clashes = sided.merge(
        sided, left_on=["set", "group"], right_on=["set", "reference"]
    )
    levels = sided[sided["factor"] != ""].drop_duplicates(["set", "factor", "group"])
    others = levels[levels.duplicated(["set", "factor"], keep=False)].sort_values(
        ["set", "factor"]
    )
    terms = [*clashes[["term_x", "term_y"]].head(1).to_numpy().flat, *others["term"]]
    if terms:
        first, second = terms[:2]
        raise ValueError(
            f"{verb} got the rows {shown(first)} and {shown(second)}, whose signs "
            "mean different or opposite things. Run the tests with one reference "
            "group, or keep the rows apart (pool takes by='term'). If they do mean "
            "the same, give them the same term and groups."
        )


def _warn_of_other_groups(sides: pd.DataFrame, verb: str) -> None:
    """Warn if contrasts share no label, so that only their order gave them a sign."""
    sides = sides[sides["reference"] != ""].drop_duplicates()
    labels = sides.melt("set", value_name="label")[["set", "label"]]
    labels["label"] = labels["label"].str.casefold()
    linked = labels.loc[labels.duplicated(), "set"]
    apart = sides[sides.duplicated("set", keep=False) & ~sides["set"].isin(linked)]
    if len(apart):
        pair = apart.sort_values("set", kind="stable").head(2)
        warn(
            f"{verb} got {listed(pair['group'] + ' - ' + pair['reference'])}, which "
            "name different groups. Check that they run the same way, and if not, "
            "choose the group to subtract with reference=."
        )


def units_differ(e: Effects, sets: Array) -> tuple[str, str] | None:
    """Return the names of two estimates of one set that are in different units."""
    if e.effect_name.size == 1:
        return None
    rows = _frame(sets, {"name": e.effect_name}).drop_duplicates()
    rows["units"] = rows["name"].map(
        {name: about(name).units for name in set(rows["name"])}
    )
    rows = rows[rows["units"] != ""].drop_duplicates(["set", "units"])
    mixed = rows[rows.duplicated("set", keep=False)].sort_values("set", kind="stable")
    return (mixed["name"].iloc[0], mixed["name"].iloc[1]) if len(mixed) else None


def check_same_units(e: Effects, sets: Array, verb: str) -> None:
    """Raise if the estimates of one set are seen to be in different units."""
    if pair := units_differ(e, sets):
        raise ValueError(
            f"{verb} got estimates in different units: {listed(pair)}. "
            "Keep them apart (pool takes by='effect_name'), or convert one. If they "
            "are in the same units, give them the same effect_name."
        )


def measures_differ(e: Effects, sets: Array) -> Mask:
    """Mark the sets whose estimates are in the units of visibly different outcomes.

    That shows in the outcomes' names, or in SDs that differ more than fourfold.
    """
    names = [name for name in set(e.effect_name.flat) if in_outcome_units(name)]
    rows = ~e.of_scale("unitless") & np.isin(e.effect_name, np.array(names, object))
    count, sets = sets.max(initial=-1) + 1, np.where(rows, sets, -1)
    differ = np.zeros(count, bool)
    if e.outcome.size > 1:
        named = _frame(
            sets, {"outcome": np.char.lower(e.outcome.astype(str))}
        ).drop_duplicates()
        named = named[named["outcome"] != ""]
        differ[named.loc[named.duplicated("set"), "set"]] = True
    if "d" in e.details:
        with np.errstate(all="ignore"):
            sd = _frame(sets, {"sd": np.abs(e.effect / e.detail("d"))}).groupby("set")[
                "sd"
            ]
        spread = sd.max() / sd.min()
        differ[spread.index[spread > 4]] = True
    return differ


def _named_sides(e: Effects) -> tuple[Array, Array]:
    return texts(e.details.get("group", "")), texts(e.details.get("reference", ""))


def _read_term(term: str) -> tuple[str, str, str]:
    """Return the factor, the group and the reference that a term names, if any."""
    if level := _LEVEL.fullmatch(term):
        return (
            level[1],
            label_text(pd.to_numeric(level[2], errors="coerce"))
            if re.fullmatch(r"[\d.]+", level[2])
            else level[2],
            "",
        )
    sides = re.split(" (?:-|\N{MINUS SIGN}|vs\\.?|/) ", term)
    return ("", sides[0], sides[1]) if len(sides) == 2 else ("", "", "")


def _frame(sets: Array, columns: dict[str, Any]) -> pd.DataFrame:
    every = {k: np.broadcast_to(np.asarray(v), sets.shape) for k, v in columns.items()}
    frame = pd.DataFrame(
        {"set": sets} | {k: pd.Series(v, dtype=v.dtype) for k, v in every.items()}
    )
    return frame[sets >= 0]
