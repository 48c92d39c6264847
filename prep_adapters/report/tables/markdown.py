"""Publication tables as Markdown, lined up so that they also read well when printed."""

from collections.abc import Hashable, Sequence

import pandas as pd

from prep_adapters.core.options import explains
from prep_adapters.report.tables.content import TABLE_OPTIONS, Content
from prep_adapters.report.text.effect_sizes import Effect
from prep_adapters.report.text.symbols import MARKUPS, written


@explains(TABLE_OPTIONS)
def to_markdown(
    table: pd.DataFrame,
    *,
    caption: str | None = None,
    columns: Sequence[str] | None = None,
    spread: Hashable = None,
    effect: Effect = "estimate",
) -> str:
    """Return a publication table, with its note, as Markdown that also prints well.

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
    >>> table = prep.tidy(prep.Effects(term="lift", estimate=0.4, std_error=0.2, df=48))
    >>> print(table.prep.to_markdown(columns=["estimate", "p_rep", "ri"]))
    | Term | Estimate | p_rep |        95% RI |
    |:-----|---------:|------:|--------------:|
    | lift |     0.40 |   .92 | [-0.17, 0.97] |
    ...
    """
    content = Content.of(table, "to_markdown", caption, columns, spread, effect)
    escape, shown, before = MARKUPS["markdown"][0], [], ""
    for column in (*content.labels, *content.numbers):
        # Markdown has no spanners, so a group's name leads its first header.
        name = f"{column.spanner}: " if column.spanner != before else ""
        header, *cells = map(escape, [name + column.header, *column.cells])
        width, before = max(3, *map(len, [header, *cells])), column.spanner
        left = column.kind == "label"
        rule = ":" + "-" * (width + 1) if left else "-" * (width + 1) + ":"
        padded = [
            f" {text:{'<' if left else '>'}{width}} " for text in (header, *cells)
        ]
        shown.append([padded[0], rule, *padded[1:]])
    body = "\n".join(f"|{'|'.join(row)}|" for row in zip(*shown, strict=True))
    note = escape(written(content.note, "text"))
    title = [f"**{escape(content.caption)}**"] if content.caption else []
    return "\n\n".join([*title, body, note]) + "\n"
