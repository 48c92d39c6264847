"""What a publication table holds, whichever program will print it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from prep_adapters.adapters.other_frames import to_pandas
from prep_adapters.checks import frames
from prep_adapters.checks.errors import check_choice, listed, shown, suggestion
from prep_adapters.checks.frames import check_frame, texts
from prep_adapters.checks.limits import MAX_TABLE_ROWS, check_limit
from prep_adapters.checks.numbers import numbers as as_numbers
from prep_adapters.core.index_labels import all_keys
from prep_adapters.report.tables.columns import Column, interval_column, number_columns
from prep_adapters.report.tables.spread import side_by_side
from prep_adapters.report.text import formats
from prep_adapters.report.text.effect_sizes import Effect, with_d, with_effect
from prep_adapters.report.text.footnote import (
    footnote,
    row_sentences,
    scenario_sentences,
)
from prep_adapters.report.text.formatted import NOT_COMPUTED, Formatted
from prep_adapters.report.text.row_names import label_columns, one_line
from prep_adapters.report.text.symbols import MARKUPS, Run, numerals, runs, typeset

TABLE_OPTIONS = {
    "table": """DataFrame
    A tidy table, or the result of `add`, `predict`, `plan`, `pool`, `compare` or
    `joint`, with at most 10,000 rows.""",
    "caption": """str, optional
    The title, as plain text.""",
    "columns": """list of str, optional
    The numbers to show, in order, by their names in `table`, with "ri" for the
    replication interval and "ci" for the confidence interval. An interval that comes
    after "d" is d's. By default, the usual ones that the table has. Labels, such as
    the term, are always shown. "note", "text" or a column of your own is printed as it
    stands.""",
    "effect": """{"estimate", "auto", "d", "percent"}
    The effect to show, as in `apa`. By default, the table's own estimate.""",
    "spread": """key's name, optional
    Set the values of this key side by side, such as the models in "source".""",
}
_SAME_AS = {
    "ci_low": "ci",
    "ci_high": "ci",
    "ri_low": "ri",
    "ri_high": "ri",
    "p": "p_value",
}
_AS_THEY_STAND = ("text", "p_reported", "consistent", "sentence", "note")
_SPREAD_COLUMNS = ("estimate", "std_error", "p_value", "p_rep")


@dataclass(frozen=True)
class Content:
    """The columns that name the rows, those that hold numbers, and the note."""

    caption: str
    labels: list[Column]
    numbers: list[Column]
    note: list[Run]

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        verb: str,
        caption: str | None,
        columns: Sequence[str] | None,
        spread: Hashable,
        effect: str,
    ) -> "Content":
        """Lay out a table for the writer called `verb`."""
        table = check_frame(to_pandas(table), verb)
        check_size(table, verb, MAX_TABLE_ROWS)
        if not isinstance(caption, str | None):
            raise TypeError(f"caption must be text, got {shown(caption)}.")
        results = with_effect(
            Formatted.of(table, verb), check_choice("effect", effect, Effect)
        )
        numbers = _choose(results, columns, spread is not None)
        labels = [Column(*label, kind="label") for label in label_columns(results)]
        if (
            spread in results.table.owned.user_labels()
            and spread not in results.effects.keys
        ):
            labels.append(_users_column(table, spread))
        across = None if spread is None else _take_label(labels, spread)
        numbers = [x for x in numbers if x not in labels]
        # What every row shares is said once, in the note. One label must stay.
        shared = [c for c in labels if results.size > 1 and len(set(c.cells)) == 1]
        shared = shared[: len(labels) - 1]
        labels = [label for label in labels if label not in shared]
        methods = Column(
            "Method", list(map(one_line, results.words("method"))), kind="label"
        )
        tested = {
            m for m, gap in zip(methods.cells, results.gaps, strict=True) if not gap
        }
        if len(tested) == 1 and any(tested):
            shared.append(Column("Method", [*tested]))
        sentences = _sentences(results, numbers, with_n=across is None)
        if across is not None:
            labels, numbers = side_by_side(
                results, across, labels, numbers, methods if len(tested) > 1 else None
            )
        elif len(tested) > 1:
            labels.append(methods)
        note = [Run("Note.", "italic")]
        note += [Run(f" {column.header}: {column.cells[0]}.") for column in shared]
        note += runs(" " + " ".join(sentences))
        return cls(one_line(caption or ""), labels, numbers, note)


def spanners(columns: list[Column]) -> list[tuple[str, int]]:
    """Return each spanner and how many columns it spans; none if all are blank."""
    spans = [
        (name, len(list(run))) for name, run in groupby(c.spanner for c in columns)
    ]
    return spans if any(name for name, _ in spans) else []


def marked_up(column: Column, markup: str) -> list[str]:
    """Return a column's header and then its cells, escaped and typeset."""
    if column.kind == "label":
        return list(map(MARKUPS[markup][0], [column.header, *column.cells]))
    if column.kind == "number":
        return [typeset(column.header, markup), *numerals(column.cells, markup)]
    return [
        MARKUPS[markup][0](text)
        if at - 1 in column.label_rows
        else typeset(text, markup)
        for at, text in enumerate((column.header, *column.cells))
    ]


def check_size(table: pd.DataFrame, verb: str, most: int) -> None:
    """Raise if there is nothing to show, or more than anyone could read."""
    if not len(table):
        raise ValueError(f"{verb} got a table with no rows. Check how it was filtered.")
    mend = "Select rows first, or save them all with table.to_csv."
    check_limit(len(table), most, f"rows for {verb}", mend)


def _choose(
    results: Formatted, names: Sequence[str] | None, spread: bool
) -> list[Column]:
    found = number_columns(results, every=names is not None)
    if names is None and spread and "estimate" in found:
        usual = [*_SPREAD_COLUMNS, "n_ratio", "realization_variance", "prior"]
        wanted = [
            found[x]
            for x in usual
            if x in found and (x in _SPREAD_COLUMNS or not found[x].optional)
        ]
        return (
            wanted
            if "std_error" in found or "ci" not in found
            else [wanted[0], found["ci"], *wanted[1:]]
        )
    if names is None:
        return [column for column in found.values() if not column.optional]
    if isinstance(names, str) or not len(names):
        raise TypeError(
            f"columns must be a list of names from {listed(found, 30)}, got "
            f"{shown(names)}."
        )
    chosen, effect = [], "estimate"
    owned = results.table.owned
    # Our numbers need their formats, but what was read from a text stands as it is.
    formatted = {x for name, x in owned.labels.items() if name not in _AS_THEY_STAND}
    for given in dict.fromkeys(_SAME_AS.get(name, name) for name in names):
        if given in owned.frame and given not in found and given not in formatted:
            chosen.append(_users_column(owned.frame, given))
            continue
        name = check_choice("columns", given, found)
        effect = name if name in ("estimate", "d") else effect
        if name in ("ri", "ci") and effect == "d":
            as_d = with_d(results)
            column = interval_column(as_d, name, of="d")
            on_d = results.each(as_d.effects.scale == "d")
            chosen.append(
                replace(
                    column,
                    cells=[
                        x if row else ""
                        for x, row in zip(column.cells, on_d, strict=True)
                    ],
                )
            )
        else:
            chosen.append(found[name])
    return chosen


def _users_column(frame: pd.DataFrame, name: Hashable) -> Column:
    values = frames.column(frame, name, "columns")
    if values.dtype.kind == "f":
        return Column(
            str(name),
            list(map(formats.number, as_numbers(values, str(name)).tolist())),
            kind="label",
        )
    cells = [one_line(x) for x in np.broadcast_to(texts(values), len(frame))]
    return Column(one_line(str(name)), cells, kind="label")


def _take_label(labels: list[Column], name: Hashable) -> Column:
    """Remove from `labels` the one that is to be spread, and return it."""
    headers = [label.header for label in labels]
    wanted = {"outcome": "Outcome", "term": "Term"}.get(str(name), one_line(str(name)))
    if wanted not in headers:
        known_names = [x.lower() if x in ("Outcome", "Term") else x for x in headers]
        raise KeyError(
            f"spread={shown(name)} is not one of this table's labels, which are "
            f"{listed(known_names)}.{suggestion(name, known_names)} Stack models with "
            "prep.tidy({'Model 1': a, 'Model 2': b}), and spread 'source'."
        )
    return labels.pop(headers.index(wanted))


def _sentences(results: Formatted, numbers: list[Column], *, with_n: bool) -> list[str]:
    meanings = [column.meaning for column in numbers if column.meaning]
    if results.joint:
        sentences = [*meanings, *scenario_sentences(results), *row_sentences(results)]
    else:
        sizes = set(results.counts("n"))
        sentences = []
        if with_n and len(sizes) == 1 and all(sizes):
            # With keys, the rows may be separate samples that happen to be of one size.
            each = (
                " for each row"
                if results.size > 1 and all_keys(results.effects)
                else ""
            )
            sentences.append(f"N = {sizes.pop()}{each}.")
        with_ri = any("RI" in column.header for column in numbers)
        sentences += [*footnote(results, with_ri=with_ri), *meanings]
    if NOT_COMPUTED in results.gaps:
        sentences.append("A dash marks a result that could not be computed.")
    return sentences
