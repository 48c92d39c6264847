"""Subclasses of statsmodels' summaries that hold further columns and escape labels."""

import copy
import csv
import html
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from statsmodels.iolib import summary, summary2
from statsmodels.iolib.table import Cell

from prep_adapters.adapters.hints import adapter_hints
from prep_adapters.adapters.registry import register, run_adapter
from prep_adapters.adapters.sheet import Sheet
from prep_adapters.adapters.statsmodels import grids, models, summaries
from prep_adapters.core.effects import Effects
from prep_adapters.report.text.escape import latex

_SUMMARIES = (summary.Summary, summary2.Summary)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?j?|-inf", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """An untouched summary and its facts, kept so that it can be wrapped afresh."""

    plain: Any
    effects: Effects
    f_test: Effects | None
    rounded: bool = False

    @classmethod
    def of(cls, result: Any, roles: Mapping[str, Any]) -> "Source":
        """Read a fit or a summary."""
        if isinstance(result, _Escaping):
            return replace(result.source, plain=copy.deepcopy(result.source.plain))
        hints = adapter_hints(Sheet(result, roles))
        if isinstance(result, _SUMMARIES):
            effects = run_adapter(result, hints)
            rounded = isinstance(grids.blocks(result)[0].rows[0][1], str)
            plain = copy.deepcopy(result)
            return cls(plain, effects, summaries.overall_f(result), rounded)
        modules = {cls.__module__.partition(".")[0] for cls in type(result).__mro__}
        if "statsmodels" not in modules or not hasattr(result, "summary"):
            if hasattr(result, "params") or hasattr(result, "fit"):
                run_adapter(result, hints)  # for its own, more helpful refusal
            raise _no_summary(result)
        effects = run_adapter(result, hints)
        if effects.covariance is None:
            raise _no_summary(result)
        plain = result.summary()
        if sum(len(block.rows) for block in grids.blocks(plain)) != effects.size:
            raise _no_summary(result)
        return cls(plain, effects, models.overall_f(result))

    def wrap(self, header: list[str], cells: list[list[str]], notes: list[str]) -> Any:
        """Return a copy with `cells` after each coefficient, and `notes` below."""
        frames = isinstance(self.plain, summary2.Summary)
        result: Any = Summary2() if frames else Summary()
        vars(result).update(
            vars(self.plain), tables=list(self.plain.tables), source=self
        )
        rows, blocks = iter(cells), grids.blocks(self.plain)
        for place in {block.table for block in blocks}:
            result.tables[place] = result._copy(result.tables[place])
        for block in blocks:
            result._extend(block, header, [next(rows) for _ in block.rows])
        before = grids.notes(self.plain)
        lines = [*before, *([""] if before and not frames else []), *notes]
        result.extra_txt = lines if frames else "\n".join(lines)
        return result


class _Escaping:
    """Render through statsmodels, which escapes little, and yet keep text as text."""

    source: Source

    def as_html(self) -> str:
        """Return the summary as HTML."""
        return self._render("as_html", html.escape)

    def as_latex(self, *args: Any, **kwargs: Any) -> str:
        """Return the summary as LaTeX, which needs the booktabs package."""
        return self._render("as_latex", latex, *args, **kwargs)

    def as_csv(self) -> str:
        """Return the summary as CSV, in which no cell is a spreadsheet formula."""
        rows: list[list[Any]] = [[title] for title in self._titles() if title]
        rows += [row for grid in grids.grids(self) for row in grid]
        rows += [[], *([line] for line in grids.notes(self))]
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_inert, r) for r in rows)
        return text.getvalue()

    def _render(
        self, method: str, escape: Callable[[str], str], *args: Any, **kwargs: Any
    ) -> str:
        """Swap each text for a token that no format touches, and swap it back after."""
        texts: list[str] = []

        def hide(cell: Any) -> Any:
            if not isinstance(cell, str) or not cell.strip():
                return cell
            texts.append(escape(cell.strip()))
            return f"\ue000{len(texts) - 1}\ue001"

        masked = type(self.source.plain)()
        state = {name: value for name, value in vars(self).items() if name != "source"}
        vars(masked).update(copy.deepcopy(state))
        self._mask(masked, hide)
        rendered = getattr(masked, method)(*args, **kwargs)
        return re.sub("\ue000(\\d+)\ue001", lambda m: texts[int(m[1])], rendered)

    def _mask(self, masked: Any, hide: Callable[[Any], Any]) -> None:
        raise NotImplementedError

    def _titles(self) -> list[str | None]:
        raise NotImplementedError


class Summary(_Escaping, summary.Summary):  # type: ignore[misc]
    """The result of `fit.summary()`, with p_rep."""

    @staticmethod
    def _copy(table: Any) -> Any:
        """Copy a table's rows but not its cells, which takes longer than all else."""
        copied = copy.copy(table)
        copied[:] = map(copy.copy, table)
        return copied

    def _extend(
        self, block: grids.CoefficientBlock, header: list[str], cells: grids.Grid
    ) -> None:
        table = self.tables[block.table]
        padding = [""] * (len(block.header) - len(table[block.start]))
        for number, texts in enumerate([padding + header, *cells]):
            row = table[block.start + number]
            kind = 1 if number else "header"  # an integer stands for a data cell
            row.extend(Cell(text, datatype=kind, row=row) for text in texts)
        _remeasure(table)

    def _mask(self, masked: Any, hide: Callable[[Any], Any]) -> None:
        for table in masked.tables:
            table.title = hide(table.title)
            for row in table:
                for cell in row:
                    cell.data = hide(cell.data)
            _remeasure(table)
        masked.extra_txt = "\n".join(map(hide, grids.notes(masked)))
        # LaTeX has no line to end after a blank one.
        masked.extra_txt = re.sub("\n+", "\n", masked.extra_txt).strip()

    def _titles(self) -> list[str | None]:
        return [self.tables[0].title]


class Summary2(_Escaping, summary2.Summary):  # type: ignore[misc]
    """The result of `fit.summary2()`, with p_rep."""

    _copy = staticmethod(pd.DataFrame.copy)

    def _extend(
        self, block: grids.CoefficientBlock, header: list[str], cells: grids.Grid
    ) -> None:
        frame = self.tables[block.table]
        for number, name in enumerate(header):
            frame[name] = [row[number] for row in cells]

    def _mask(self, masked: Any, hide: Callable[[Any], Any]) -> None:
        masked.title = hide(masked.title)
        masked.extra_txt = [hide(line) for line in masked.extra_txt]
        masked.tables = [
            pd.DataFrame(
                [list(map(hide, row)) for row in frame.to_numpy(object)],
                index=[hide(str(name)) for name in frame.index],
                columns=[hide(str(name)) for name in frame.columns],
                dtype=object,
            )
            for frame in masked.tables
        ]

    def _titles(self) -> list[str | None]:
        return [self.title]


@register(Summary, Summary2)
def _kept_effects(result: _Escaping) -> Effects:
    return result.source.effects


def _remeasure(table: Any) -> None:
    """Forget column widths, which any printing caches and which would drop columns."""
    table._colwidths = {}
    for row in table:
        row.table = table  # stacked blocks still point at the tables they came from


def _inert(cell: Any) -> str:
    text = str(cell).strip()
    formula = text.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if formula else text


def _no_summary(result: object) -> TypeError:
    return TypeError(
        "summary takes a statsmodels fit, its marginal effects, or their summary() or "
        f"summary2(); a {type(result).__name__} has no table of coefficients to add "
        "to. Use prep.tidy(result), or table.prep.add() for a DataFrame."
    )
