"""Publication tables as Word documents, through python-docx."""

import html
import os
import shutil
import tempfile
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import IO, Any

import pandas as pd

from prep_adapters.checks.errors import require, shown
from prep_adapters.core.options import explains
from prep_adapters.report.tables.columns import Column
from prep_adapters.report.tables.content import TABLE_OPTIONS, Content, spanners
from prep_adapters.report.tables.page import Panel, panels
from prep_adapters.report.text.effect_sizes import Effect
from prep_adapters.report.text.symbols import Run, numerals, runs

# The text's width in points, which fits both Letter and A4 with one-inch margins.
_WIDTH = 450
_TWIPS_PER_POINT = 20
_LARGEST_TYPE, _SMALLEST_TYPE = 11, 9
_RUN_STYLES = {
    "plain": "",
    "italic": "<w:rPr><w:i/></w:rPr>",
    "subscript": '<w:rPr><w:vertAlign w:val="subscript"/></w:rPr>',
}


@explains(TABLE_OPTIONS)
def to_docx(
    table: pd.DataFrame,
    path: str | os.PathLike[str] | IO[bytes],
    *,
    caption: str | None = None,
    columns: Sequence[str] | None = None,
    spread: Hashable = None,
    effect: Effect = "estimate",
) -> None:
    """Write a publication table, with its note, as a Word document.

    Long labels wrap, the header repeats on every page, and columns that do not fit
    continue underneath. It needs the `docx` extra.

    Parameters
    ----------
    path : path or binary file
        Where to write. A file that is there is replaced once the new one is whole.

    Examples
    --------
    >>> import io
    >>> import docx
    >>> import prep_adapters as prep
    >>> table = prep.tidy(prep.Effects(term="lift", estimate=0.4, std_error=0.1, df=48))
    >>> file = io.BytesIO()  # or a name, such as "table1.docx"
    >>> prep.to_docx(table, file, caption="Lift")
    >>> [cell.text for cell in docx.Document(file).tables[0].rows[1].cells]
    ['lift', '0.40', '0.10', '4.00', '48', '< .001', '> .99', '[0.12, 0.68]']
    """
    docx = require("docx", "docx")
    if not (isinstance(path, str | os.PathLike) or hasattr(path, "write")):
        raise TypeError(f"path must be a name such as 'table.docx', got {shown(path)}.")
    content = Content.of(table, "to_docx", caption, columns, spread, effect)
    parts = panels(content, _WIDTH / _SMALLEST_TYPE)
    fitting = int(_WIDTH / max(part.natural for part in parts))
    size = min(max(fitting, _SMALLEST_TYPE), _LARGEST_TYPE)

    document, points = docx.Document(), docx.shared.Pt
    document.core_properties.author = document.core_properties.comments = ""
    section = document.sections[0]
    section.left_margin = section.right_margin = (
        section.page_width - points(_WIDTH)
    ) // 2
    style = document.styles["Normal"]
    style.font.name, style.font.size = "Times New Roman", points(size)
    spacing = style.paragraph_format
    spacing.space_before, spacing.space_after = points(2), points(2)
    spacing.line_spacing = 1
    if content.caption:
        title = document.add_paragraph()
        title.paragraph_format.keep_with_next = True
        font = title.add_run(content.caption).font
        font.italic, font.size = True, points(12)
    for part in parts:
        xml = f"<w:tbl {docx.oxml.ns.nsdecls('w')}>{_table(part, size)}</w:tbl>"
        # Word joins tables that have no paragraph between them. The last is the note.
        below = document.add_paragraph()
        _place(docx.oxml.parse_xml(xml), below)
    for text, kind in content.note:
        font = below.add_run(text).font
        font.italic, font.subscript = kind == "italic", kind == "subscript"
    if isinstance(path, str | os.PathLike):
        _replace(Path(path).expanduser().resolve(), document)
    else:
        document.save(path)


def _replace(path: Path, document: Any) -> None:
    """Write beside `path` and move into place, so that a failure spares the old."""
    if not path.parent.is_dir():
        raise FileNotFoundError(
            f"The folder {shown(str(path.parent))} does not exist. Make it first."
        )
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        document.save(str(new := Path(folder, path.name)))
        if path.exists():
            shutil.copymode(path, new)
        new.replace(path)


def _place(table: Any, paragraph: Any) -> None:
    # lxml takes quadratic time to move a large tree between documents in one piece.
    children = list(table)
    empty = table.makeelement(table.tag)
    paragraph._p.addprevious(empty)
    empty.extend(children)


def _table(panel: Panel, size: int) -> str:
    """Return a table's XML; python-docx has no way to rule lines or repeat a header."""
    page, em = _WIDTH / size, size * _TWIPS_PER_POINT
    widths = [*panel.label_widths(page - panel.gap), *panel.widths[panel.n_labels :]]
    spare = page / len(widths) - sum(widths) / len(widths)
    twips = [round((width + spare) * em) for width in widths]
    margin = f'w:w="{round(panel.gap / 2 * em) - 10}" w:type="dxa"'
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
    cells = [_cells(*pair) for pair in zip(panel.columns, twips, strict=True)]
    header, *body = ("".join(row) for row in zip(*cells, strict=True))
    # The last row stays with the note, so the note never stands alone on a page.
    body[-1] = body[-1].replace("<w:pPr>", "<w:pPr><w:keepNext/>")
    return (
        (
            f'<w:tblPr><w:tblW w:w="{sum(twips)}" w:type="dxa"/>'
            f"<w:tblBorders>{_rule('top')}{_rule('bottom')}</w:tblBorders>"
            '<w:tblLayout w:type="fixed"/>'
            f"<w:tblCellMar><w:left {margin}/><w:right {margin}/></w:tblCellMar>"
            "</w:tblPr>"
            f"<w:tblGrid>{grid}</w:tblGrid>"
        )
        + "".join(
            f"<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{row}</w:tr>"
            for row in (_spanners(panel), header)
            if row
        )
        + "".join(f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{row}</w:tr>" for row in body)
    )


def _spanners(panel: Panel) -> str:
    return "".join(
        f'<w:tc><w:tcPr><w:gridSpan w:val="{width}"/></w:tcPr><w:p><w:pPr><w:keepNext/>'
        f'<w:jc w:val="center"/></w:pPr>{_run(name)}</w:p></w:tc>'
        for name, width in spanners(panel.columns)
    )


def _cells(column: Column, twips: int) -> list[str]:
    """Return a column's cells, header first."""
    label = column.kind == "label"
    width = f'<w:tcW w:w="{twips}" w:type="dxa"/>'
    align = f'<w:jc w:val="{"left" if label else "right"}"/>'
    header = (
        f"<w:tc><w:tcPr>{width}<w:tcBorders>{_rule('top')}{_rule('bottom')}"
        '</w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>'
        f"<w:p><w:pPr><w:keepNext/>{align}</w:pPr>"
        f"{_runs([Run(column.header)] if label else runs(column.header))}</w:p></w:tc>"
    )
    if column.kind == "symbols":
        texts = [
            _run(cell) if at in column.label_rows else _runs(runs(cell))
            for at, cell in enumerate(column.cells)
        ]
    else:
        plain = column.cells if label else numerals(column.cells, "word")
        texts = [_run(cell) for cell in plain]
    start = f"<w:tc><w:tcPr>{width}</w:tcPr><w:p><w:pPr>{align}</w:pPr>"
    return [header, *(f"{start}{text}</w:p></w:tc>" for text in texts)]


def _runs(parts: Iterable[Run]) -> str:
    return "".join(_run(*part) for part in parts)


def _run(text: str, style: str = "plain") -> str:
    content = f'<w:t xml:space="preserve">{html.escape(text, quote=False)}</w:t>'
    return f"<w:r>{_RUN_STYLES[style]}{content}</w:r>"


def _rule(side: str) -> str:
    return f'<w:{side} w:val="single" w:sz="6" w:space="0" w:color="auto"/>'
