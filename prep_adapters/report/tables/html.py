"""Publication tables as HTML."""

from collections.abc import Hashable, Sequence

import pandas as pd

from prep_adapters.core.options import explains
from prep_adapters.report.tables.columns import Column
from prep_adapters.report.tables.content import (
    TABLE_OPTIONS,
    Content,
    marked_up,
    spanners,
)
from prep_adapters.report.text.effect_sizes import Effect
from prep_adapters.report.text.symbols import MARKUPS, written

_RULE = "1px solid currentColor"
_CSS = {
    "": "border-collapse: collapse; font-variant-numeric: tabular-nums; "
    "min-width: min(32em, 100%)",
    "sub": "line-height: 0",
    "caption": "caption-side: top; text-align: left; font-style: italic; "
    "padding-bottom: .5em",
    "th, td": "padding: .25em .5em; text-align: right; vertical-align: top; "
    "white-space: nowrap; font-weight: normal",
    "thead th": f"border-top: {_RULE}; border-bottom: {_RULE}; vertical-align: bottom",
    "thead th[colspan]": "text-align: center",
    ".label": "text-align: left; white-space: normal; overflow-wrap: anywhere",
    "tfoot td": f"border-top: {_RULE}; text-align: left; white-space: normal; "
    "font-size: 90%",
}


@explains(TABLE_OPTIONS)
def to_html(
    table: pd.DataFrame,
    *,
    caption: str | None = None,
    columns: Sequence[str] | None = None,
    spread: Hashable = None,
    effect: Effect = "estimate",
) -> str:
    """Return a publication table, with its note and its style, as HTML.

    The text is ASCII, so it is safe in a page of any encoding. In a notebook, show
    it with ``IPython.display.HTML``.

    Parameters
    ----------
    caption : str, optional
        The title, as plain text.

    Returns
    -------
    str

    Examples
    --------
    >>> import prep_adapters as prep
    >>> table = prep.tidy(prep.Effects(term="a<b", estimate=0.4, std_error=0.2, df=48))
    >>> "a&lt;b" in prep.to_html(table, caption="Lift")
    True
    """
    content = Content.of(table, "to_html", caption, columns, spread, effect)
    shown, escape = [*content.labels, *content.numbers], MARKUPS["html"][0]
    header, *body = ("".join(row) for row in zip(*map(_cells, shown), strict=True))
    above = "".join(
        f'<th colspan="{width}">{escape(name)}</th>' for name, width in spanners(shown)
    )
    lines = [
        '<div style="overflow-x: auto">',
        "<style>",
        *(f"{_scoped(selector)} {{ {style} }}" for selector, style in _CSS.items()),
        "</style>",
        '<table class="prep-table">',
        *([f"<caption>{escape(content.caption)}</caption>"] if content.caption else []),
        "<thead>",
        *(f"<tr>{row}</tr>" for row in (above, header) if row),
        "</thead>\n<tbody>",
        *(f"<tr>{row}</tr>" for row in body),
        "</tbody>",
        # With no width of its own, the note wraps to the table and does not stretch it.
        f'<tfoot><tr><td colspan="{len(shown)}"><div style="width: 0; min-width: 100%">'
        f"{written(content.note, 'html')}</div></td></tr></tfoot>",
        "</table>\n</div>\n",
    ]
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode()


def _scoped(selectors: str) -> str:
    return ", ".join(f".prep-table {each}".strip() for each in selectors.split(", "))


def _cells(column: Column) -> list[str]:
    header, *cells = marked_up(column, "html")
    if column.kind != "label":
        return [f"<th>{header}</th>", *(f"<td>{cell}</td>" for cell in cells)]
    width = min(max(map(len, [column.header, *column.cells])) + 1, 14)
    top = f'<th class="label" style="min-width: {width}ch">{header}</th>'
    return [top, *(f'<td class="label">{cell}</td>' for cell in cells)]
