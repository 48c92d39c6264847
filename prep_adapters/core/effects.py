"""The one row type: what every source finds, and every verb and report reads."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import listed, shown
from prep_adapters.checks.frames import by_label, texts
from prep_adapters.checks.numbers import numbers
from prep_adapters.theory.arrays import NAN, Array, Floats, Ints, Mask, fill, take_rows
from prep_adapters.theory.scales import SCALES, Scale

# The `method` of a row that tests nothing, such as a residual or a variance.
NO_TEST = "no test"
CHI_SQUARE = "\N{GREEK SMALL LETTER CHI}²"
# The values of `term_type`.
INTERCEPT, MODEL_TERM, CONTRAST = "intercept", "term", "contrast"
TERM_TYPES = (INTERCEPT, MODEL_TERM, CONTRAST)
# And that of a heading, a footnote or an empty row, which `add` keeps and `tidy` drops.
NO_RESULT = "layout"

NUMBER_FIELDS = ["estimate", "std_error", "null_value", "statistic", "df", "df_num"]
NUMBER_FIELDS += ["z", "p_value", "n", "d_se"]
TEXT_FIELDS = ["outcome", "term", "method", "scale", "design", "effect_name"]
TEXT_FIELDS += ["statistic_name", "term_type", "note", "problem", "doubt"]
_EVERY_ROW = np.array(True)
_DEFAULTS = {
    **dict.fromkeys(NUMBER_FIELDS, NAN),
    **dict.fromkeys(TEXT_FIELDS, np.array("", object)),
    "df": np.array(np.inf),
    "bound": np.array(False),
    "tested": _EVERY_ROW,
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Effects:
    """The facts about one or more results, from which the tidy table is made.

    Each field holds one value, or one per row; Series are matched by their labels.
    Each row's evidence is the first of these that it has: `z`; `statistic`;
    `estimate` with `std_error`; `p_value`.

    Parameters
    ----------
    outcome, term, method : str
        What was measured, which effect on it, and by which test.
    estimate, std_error : float
        Together they give a replication interval.
    scale : {"linear", "d", "correlation", "ratio", "unsigned"}
        By default "unsigned" for F, chi-square and a bare p, else "linear". The
        `std_error` of a correlation is on Fisher's z, and that of a ratio on its log.
    effect_name : str
        What the estimate is, such as "difference", "coefficient" or "odds ratio".
    null_value : float
        What the estimate was tested against; by default 0, or 1 for a ratio.
    statistic : float
        With `df_num`, F (chi-square if there is no `df`). Otherwise t (z if there is
        no `df`). Beside an explicit `z` it is only shown, and can be anything.
    statistic_name : str
        The symbol of any other statistic, such as "U".
    df, df_num : float
        Degrees of freedom of the error and of the numerator.
    z : float
        The normal score with the result's one-tailed p, for any other kind of test.
    p_value : float
        Two-sided and unadjusted.
    n : float
        The independent units: everyone in the study, or pairs, or clusters.
    design : {"two-sample", "paired", "one-sample", "between", "clustered"}
        "between" is a slope, correlation or F test with one row per subject. With
        `n`, and any `n_group` and `n_reference` in `details`, it gives `d_se`.
    d_se : float
        The standard error of the effect in units of Cohen's d.
    term_type : {"intercept", "term", "contrast"}
        For rows of one model, which share its data. A term with an intercept's name,
        such as "const", always is one.
    bound : bool
        True where the evidence is only a lower bound.
    note : str
        Anything a reader should know about the row.
    doubt : str
        A note that is also worth a warning.
    problem : str
        Why the row cannot be computed. It becomes NaN, with this as its note.
    tested : bool
        False for a row that tests nothing, such as a residual or a variance. It gets
        no p_rep and no warning, and `joint` leaves it out.
    keys, details : mapping of name to column
        Further columns: `keys` lead the table, and `details` follow `n`.
    index : Index, optional
        The rows' labels; by default, those of any Series among the fields.
    covariance : array, optional
        The covariance matrix of the estimates, which `joint` uses.

    Examples
    --------
    >>> import prep_adapters as prep
    >>> lift = prep.Effects(term="lift", estimate=0.4, std_error=0.2, df=48)
    >>> prep.tidy(lift)[["term", "ri_low", "ri_high", "p_rep"]].round(3)
       term  ri_low  ri_high  p_rep
    0  lift  -0.169    0.969  0.916
    """

    # Each of these takes any container, and holds an array once the object is made:
    # either one value for all the rows, with no dimensions, or a value for each row.
    outcome: Any = None
    term: Any = None
    method: Any = None
    estimate: Any = None
    std_error: Any = None
    scale: Any = None
    effect_name: Any = None
    null_value: Any = None
    statistic: Any = None
    statistic_name: Any = None
    df: Any = None
    df_num: Any = None
    z: Any = None
    p_value: Any = None
    n: Any = None
    design: Any = None
    d_se: Any = None
    term_type: Any = None
    bound: Any = None
    note: Any = None
    doubt: Any = None
    problem: Any = None
    tested: Any = None
    keys: Mapping[Hashable, Any] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    index: "pd.Index[Any] | None" = None
    covariance: Floats | None = None

    def __post_init__(self) -> None:
        given = {name: value for name, value in vars(self).items() if value is not None}
        vars(self).update(_DEFAULTS)
        self._store(given)

    def _store(self, given: Mapping[str, Any]) -> None:
        state = vars(self)  # written directly, as the class is frozen

        def aligned(values: Any, name: object) -> Any:
            if not isinstance(values, pd.Series):
                return values
            if state["index"] is None:
                state["index"] = values.index
            return by_label(values, str(name), state["index"]).array

        state["index"] = given.get("index", state["index"])
        for name, values in given.items():
            if name in ("keys", "details"):
                state[name] = {key: aligned(x, key) for key, x in values.items()}
            elif name in _DEFAULTS:
                state[name] = _as_array(aligned(values, name), name)
            else:
                state[name] = values

    def replace(self, **changes: Any) -> "Effects":
        """Return these rows with some fields changed; None restores a default."""
        changed = object.__new__(Effects)
        vars(changed).update(vars(self))
        changed._store(changes)
        return changed

    def where(self, mask: Any, other: "Effects") -> "Effects":
        """Keep the rows of `mask`, and take the other rows' fields from `other`."""
        pairs = {
            name: (getattr(self, name), getattr(other, name)) for name in _DEFAULTS
        }
        details = {}
        for name in {**self.details, **other.details}:
            a, b = self.details.get(name, NAN), other.details.get(name, NAN)
            details[name] = a if a is b else np.where(mask, a, b)
        fields = {
            name: np.where(mask, a, b) for name, (a, b) in pairs.items() if a is not b
        }
        return self.replace(**fields, details=details)

    def take(self, rows: Ints) -> "Effects":
        """Return some of the rows."""
        return self.replace(
            **{name: take_rows(getattr(self, name), rows) for name in _DEFAULTS},
            keys={name: take_rows(values, rows) for name, values in self.keys.items()},
            details={
                name: take_rows(values, rows) for name, values in self.details.items()
            },
            index=pd.RangeIndex(len(rows)) if self.index is None else self.index[rows],
            covariance=None,
        )

    @classmethod
    def stack(cls, parts: Sequence["Effects"]) -> "Effects":
        """Put several sources' rows one under another, under a new index."""
        sizes = [part.size for part in parts]

        def stacked(tables: Sequence[Mapping[Any, Any]]) -> dict[Any, Any]:
            names = dict.fromkeys(name for table in tables for name in table)
            return {
                name: end_to_end([table.get(name, NAN) for table in tables], sizes)
                for name in names
            }

        return cls(
            **stacked([{name: getattr(p, name) for name in _DEFAULTS} for p in parts]),
            keys=stacked([part.keys for part in parts]),
            details=stacked([part.details for part in parts]),
            index=pd.RangeIndex(sum(sizes)),
        )

    @property
    def size(self) -> int:
        """The number of rows."""
        sizes = {name: getattr(self, name).size for name in _DEFAULTS}
        for name, values in (*self.details.items(), *self.keys.items()):
            sizes[str(name)] = np.size(values)
        lengths = set(sizes.values()) - {1}
        if self.index is not None:
            lengths.add(len(self.index))
        if len(lengths) > 1:
            varying = {name: size for name, size in sizes.items() if size != 1}
            raise ValueError(
                f"The values given differ in length: {varying}. Give each one value, "
                "or one per row."
            )
        return lengths.pop() if lengths else 1

    def detail(self, name: str) -> Floats:
        """Return a numeric detail, or NaN if the rows do not have it."""
        return numbers(self.details[name], name) if name in self.details else NAN

    def scales(self) -> list[tuple[Scale, Mask]]:
        """Return each scale that occurs, with the rows that are on it."""
        if not self.scale.ndim and (name := self.scale.item() or "linear") in SCALES:
            return [(SCALES[name], _EVERY_ROW)]
        names = set(self.scale.flat)
        if unknown := names - {"", *SCALES}:
            raise ValueError(
                f"scale must be one of {listed(SCALES)}, got {listed(unknown)}."
            )
        return [(SCALES[name or "linear"], self.scale == name) for name in names]

    def of_scale(self, attribute: str) -> Array:
        """Return an attribute of each row's scale, such as its `null`."""
        (first, _), *others = self.scales() or [(SCALES["linear"], NAN)]
        found = np.asarray(getattr(first, attribute))
        for scale, rows in others:
            found = np.where(rows, getattr(scale, attribute), found)
        return found

    @np.errstate(all="ignore")
    def on_scale(self, pick: Callable[[Scale], Any], *values: Any) -> Any:
        """Apply to each of `values` the function that `pick` takes from its scale."""
        (first, _), *others = self.scales() or [(SCALES["linear"], NAN)]
        if not others:
            return pick(first)(*values)
        found: Any = np.nan
        for scale, rows in self.scales():
            own = pick(scale)(*(np.where(rows, each, np.nan) for each in values))
            if isinstance(own, tuple | list):
                own = np.broadcast_arrays(*own, rows)[:-1]
            found = np.where(rows, own, found)
        return found

    def to_working(self, values: Any) -> Floats:
        """Take values from the estimate's units to each row's working scale."""
        return np.asarray(self.on_scale(lambda scale: scale.to_working, values))

    def from_working(self, values: Any) -> Floats:
        """Take values from each row's working scale to the estimate's units."""
        return np.asarray(self.on_scale(lambda scale: scale.from_working, values))

    @property
    def null(self) -> Floats:
        """What each estimate was tested against, on the working scale."""
        return self.to_working(fill(self.null_value, self.of_scale("null")))

    @property
    def has_own_null(self) -> Mask:
        """Where the test is against another value than 0, or than 1 for a ratio."""
        other = self.null_value != self.of_scale("null")
        return np.asarray(other & ~np.isnan(self.null_value))

    @property
    def effect(self) -> Floats:
        """Each estimate's distance from its null, on the working scale."""
        return self.to_working(self.estimate) - self.null


def end_to_end(columns: Sequence[Any], sizes: Sequence[int]) -> Array:
    """Join columns, each of one value or of its own size."""
    arrays = [np.asarray(c, object if isinstance(c, str) else None) for c in columns]
    if len({array.dtype.kind in "iuf" for array in arrays}) > 1:
        arrays = [array.astype(object) for array in arrays]
    return np.concatenate(
        [np.broadcast_to(a, size) for a, size in zip(arrays, sizes, strict=True)]
    )


def _as_array(values: Any, name: str) -> Array:
    if values is None:
        return _DEFAULTS[name]
    if name in NUMBER_FIELDS:
        array = numbers(values, name)
    elif name not in TEXT_FIELDS:
        if np.asarray(values).dtype.kind in "US":
            raise TypeError(f"{name} must be True or False, got {shown(values)}.")
        array = np.asarray(values, bool)
    elif type(values) is np.ndarray and _all_text(values):
        array = values
    else:
        array = texts(values)
    return array.ravel() if array.ndim > 1 else array


def _all_text(values: Array) -> bool:
    if values.dtype != object:
        return False
    if values.size == 1:
        return isinstance(values.item(), str)
    return pd.api.types.infer_dtype(values.ravel(), skipna=False) == "string"
