"""Refuse roles that do not make a test, or that name the wrong kind of column."""

import re
from typing import Any

import numpy as np

from prep_adapters.adapters.registry import signature_of
from prep_adapters.adapters.sheet import Sheet
from prep_adapters.checks.errors import shown
from prep_adapters.checks.frames import column, texts
from prep_adapters.core.effect_names import about
from prep_adapters.theory.arrays import known

# Names of adjusted p values and of ratios, with every separator read as "_".
_ADJUSTED = re.compile(
    r"(?<!un)(?<!non)(?<!non_)(?<!not_)(adj|corrected)"
    r"|bonf|holm|sidak|tukey|dunnett|fdr|fwe|hochberg|hommel"
    r"|^p(_?val(ue)?)?_?corr$|^q_?val|^pvalue_(hs|b|s|h|sh|ho)$|_(bh|by)$"
)
_RATIO = re.compile(
    r"(^|_)(a?(or|hr|rr|irr|pr|smr|sir)|exp_(b|coef)|ratios?|relative_risk)(_|$)"
    r"|(odds|hazard|risk)ratio"
)
_SHARE_OF_VARIANCE = re.compile(r"(^|_)(eta|omega|η|ω|r)_?p?_?(sq|2|²)")
_LOGGED = re.compile(r"(^|_)(log(?!is|it_)|ln)")
_GROUP_SIZES = ("n_group", "n_reference")
# Each of these roles needs one of its sets of companions.
_COMPANIONS: dict[str, list[tuple[str, ...]]] = {
    "f": [("df_num", "df")],
    "chi2": [("df_num",), ("df",)],
    "df_num": [("f",), ("chi2",), ("p",)],
    "r": [("n",), ("df",), ("p",), ("ci",), ("ci_low",), ("std_error",)],
    "ci_low": [("ci_high",)],
    "ci_high": [("ci_low",)],
    "ci_level": [("ci",), ("ci_low",)],
    "mean_group": [("mean_reference",)],
    "mean_reference": [("mean_group",)],
    "sd_group": [("sd_reference", "mean_group", *_GROUP_SIZES)],
    "sd_reference": [("sd_group",)],
    "events_group": [("events_reference", *_GROUP_SIZES)],
    "events_reference": [("events_group",)],
}
_EFFECTS = ("estimate", "ratio", "r", "d", "mean_group")
_PRECISIONS = ("std_error", "ci", "ci_low")


def check_roles(sheet: Sheet, alternative: Any) -> None:
    """Raise unless the roles give a test, from columns that can have those roles."""
    for role, choices in _COMPANIONS.items():
        if role in sheet and not any(all(x in sheet for x in each) for each in choices):
            wanted = ", or ".join(
                " and ".join(f"{x}=" for x in each) for each in choices
            )
            raise TypeError(f"{role}= needs {wanted}.")
    has_effect = any(role in sheet for role in _EFFECTS)
    precision = [role for role in _PRECISIONS if role in sheet]
    if precision and not has_effect:
        raise TypeError(
            f"{precision[0]}= needs its effect: estimate=, ratio=, d= or r=."
        )
    tests = ("p", "t", "z", "f", "chi2", "r", "sd_group", "events_group", *_PRECISIONS)
    if not any(role in sheet for role in tests) and not (
        "d" in sheet and any(x in sheet for x in ("design", "d_se", "n_group"))
    ):
        raise TypeError(
            "These roles hold no test. Give p=, t=, z=, f=, chi2= or r=; estimate=, "
            "ratio= or d= with std_error= or limits; d= with design= and n=; or two "
            "groups' means, SDs and sizes, or their events and sizes."
        )
    _check_one_each(sheet, ("t", "z", "f", "chi2", "r"), "statistic")
    _check_one_each(sheet, ("estimate", "ratio"), "estimate")
    if "p" in sheet:
        _check_p(sheet, alternative)
    if "estimate" in sheet:
        _check_not_ratio(sheet)
        _check_not_bounded(sheet)
    if "ratio" in sheet and _LOGGED.search(_simplified(name := sheet.roles["ratio"])):
        raise ValueError(
            f"ratio={shown(name)} looks like the log of a ratio. Pass it as "
            f"estimate={shown(name)}. If it is not a log, rename it."
        )
    if np.any((level := sheet.values("ci_level")) < 0.5) or np.any(level == 1):
        raise ValueError("ci_level must be at least 0.5 and below 1, such as 0.95.")


def _simplified(name: object) -> str:
    return re.sub(r"\W+", "_", str(name).lower())


def _check_one_each(sheet: Sheet, roles: tuple[str, ...], what: str) -> None:
    assert sheet.table is not None
    filled = {role: known(sheet.values(role)) for role in roles if role in sheet}
    if np.any(twice := sum(filled.values()) > 1):
        at = int(np.argmax(twice))
        both = [
            f"{role}=" for role, rows in filled.items() if rows.flat[at % rows.size]
        ]
        raise TypeError(
            f"Give one {what} in each row, but row {shown(sheet.table.index[at])} "
            f"fills {' and '.join(both)}. Leave one of them out."
        )


def _check_p(sheet: Sheet, alternative: Any) -> None:
    table, name = sheet.table, sheet.roles["p"]
    assert table is not None
    kind = signature_of(table)
    flagged = kind is not None and kind.respell(str(name)) in kind.adjusted
    if flagged or _ADJUSTED.search(_simplified(name)):
        raise ValueError(
            f"p={shown(name)} looks adjusted for multiple comparisons, and p_rep needs "
            "the unadjusted p. Give that column, or the statistic. If it is not "
            "adjusted, rename it."
        )
    if alternative is None and "alternative" in table.columns:
        tails = set(texts(column(table, "alternative", "alternative")).flat)
        if one_sided := tails & {"greater", "less", "larger", "smaller", "one-sided"}:
            raise ValueError(
                f"The table's 'alternative' column holds {shown(min(one_sided))}, but "
                "p= is read as two-sided. Pass alternative=, or give the statistic."
            )


def _check_not_bounded(sheet: Sheet) -> None:
    """Refuse a correlation or a share of variance, whose interval is not linear."""
    names, given = np.broadcast_arrays(sheet.effect_name(), sheet.values("estimate"))
    for name in set(names[known(given)]):
        if about(name).title == "Correlation":
            advice = "Pass it as r="
        elif _SHARE_OF_VARIANCE.search(_simplified(name)):
            advice = "Leave it out: the F test gives p_rep"
        else:
            continue
        raise ValueError(
            f"effect_name says that estimate={shown(sheet.roles['estimate'])} holds "
            f"{shown(name)}, which is not on a linear scale. {advice}."
        )


def _check_not_ratio(sheet: Sheet) -> None:
    name, effect_name = sheet.roles["estimate"], sheet.effect_name()
    called = [x for x in set(effect_name.flat) if _RATIO.search(_simplified(x))]
    called = [x for x in called if not _LOGGED.search(_simplified(x))]
    if np.any(rows := np.isin(effect_name, called) & known(sheet.values("estimate"))):
        kind = np.broadcast_to(effect_name, rows.shape)[rows].flat[0]
        raise ValueError(
            f"effect_name says that estimate={shown(name)} holds a ratio ({kind}), for "
            "which no effect is 1 and not 0. Put the ratios in a column of their own, "
            "and pass it as ratio=. If they are logs, call them 'log odds ratio' or "
            "the like."
        )
    named = _RATIO.search(_simplified(name)) and not _LOGGED.search(_simplified(name))
    if named and not np.any(sheet.values("estimate") <= 0):
        raise ValueError(
            f"estimate={shown(name)} looks like a ratio, for which no effect is 1 and "
            f"not 0. Pass it as ratio={shown(name)}. If it is not one, rename it."
        )
