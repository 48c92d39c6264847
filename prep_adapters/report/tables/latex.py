"""Publication tables as LaTeX."""

import re
from collections.abc import Hashable, Sequence

import pandas as pd

from prep_adapters.checks.errors import shown
from prep_adapters.core.options import explains
from prep_adapters.report.tables.content import (
    TABLE_OPTIONS,
    Content,
    marked_up,
    spanners,
)
from prep_adapters.report.tables.page import Panel, panels
from prep_adapters.report.text.effect_sizes import Effect
from prep_adapters.report.text.escape import latex
from prep_adapters.report.text.symbols import written

# The text of LaTeX's article class is this many ems wide in \scriptsize.
_PAGE = 43.0
# A longer table may not fit on one page, so it cannot float.
_MOST_FLOATING_LINES = 28
# Where a word that is too long for a narrow column may break.
_PIECE = re.compile(r"[^_./]{1,9}[_./]*|[_./]+")


@explains(TABLE_OPTIONS)
def to_latex(
    table: pd.DataFrame,
    *,
    caption: str | None = None,
    label: str | None = None,
    columns: Sequence[str] | None = None,
    spread: Hashable = None,
    effect: Effect = "estimate",
) -> str:
    r"""Return a publication table, with its note, as LaTeX.

    The preamble needs ``\usepackage{array, booktabs, longtable}``. The table takes
    the width of the text: long labels wrap, the type shrinks if it must, and columns
    that still do not fit continue underneath. A short table floats, and a long one
    runs over pages, so put ``\clearpage`` before it if it overtakes a short one. In
    a two-column document, change `table` to `table*`; a long one needs one column.

    Parameters
    ----------
    label : str, optional
        The name for ``\ref``. It needs a caption.

    Returns
    -------
    str

    Examples
    --------
    >>> import prep_adapters as prep
    >>> table = prep.tidy(prep.Effects(term="x_1", estimate=0.4, std_error=0.2, df=48))
    >>> print(prep.to_latex(table, caption="Lift", columns=["estimate", "p_rep", "ri"]))
    \begin{table}...
    Term & Estimate & \textit{p}\textsubscript{rep} & 95\% RI \\
    \midrule
    x\_1 & 0.40 & .92 & [$-$0.17, 0.97] \\
    ...
    """
    content = Content.of(table, "to_latex", caption, columns, spread, effect)
    _check_label(label, content.caption)
    parts, title = panels(content, _PAGE), latex(content.caption)
    floats = sum(part.lines(_PAGE) + 3 for part in parts) <= _MOST_FLOATING_LINES
    # Only LaTeX knows how wide the page is, so it chooses the size of the type.
    need = max(min(part.natural, part.fixed + 16) for part in parts)
    setup = [
        rf"\small\ifdim\linewidth<{need:.1f}em \footnotesize\fi",
        rf"\ifdim\linewidth<{min(need, _PAGE):.1f}em \scriptsize\fi",
        rf"\setlength{{\tabcolsep}}{{{parts[0].gap / 2}em}}",
    ]
    note = rf"{{\raggedright\noindent {written(content.note, 'latex')}\par}}"
    if floats:
        lines = [r"\begin{table}[htbp]"]
        lines += [rf"\caption{{{title}}}\smallskip"] if title else []
        lines += [rf"\label{{{label}}}"] if label else []
        body = "\\par\\medskip\n".join(map(_tabular, parts))
        lines += [*setup, body + r"\par\smallskip", note, r"\end{table}"]
    else:
        lines = [r"\begingroup", *setup, r"\setlength{\LTcapwidth}{\linewidth}"]
        lines += [r"\setlength{\LTleft}{0pt}\setlength{\LTright}{0pt}"]
        lines += [r"\setlength{\LTpost}{\smallskipamount}"]
        # A longtable's caption would otherwise shrink with its body.
        lines += [r"\let\preptable\tablename\def\tablename{\normalsize\preptable}"]
        lines += [_longtable(parts[0], title, label), *map(_longtable, parts[1:])]
        lines += [note, r"\endgroup\bigskip"]
    return "\n".join(lines) + "\n"


def _check_label(label: object, caption: str) -> None:
    if label is None:
        return
    if not (isinstance(label, str) and re.fullmatch(r"[\w:./+ -]+", label)):
        raise ValueError(
            f"label={shown(label)} cannot be a LaTeX label. Use letters, digits and "
            "simple punctuation, as in 'tab:results'."
        )
    if not caption:
        raise ValueError("label= needs a caption=, which gives the table its number.")


def _breakable(text: str) -> str:
    """Escape a label, and let it break inside any word that could overrun."""
    return " ".join(
        r"\allowbreak{}".join(map(latex, _PIECE.findall(word)))
        if len(word) > 12
        else latex(word)
        for word in text.split(" ")
    )


def _parts(panel: Panel) -> tuple[str, list[str], list[str]]:
    """Return the columns' format, the lines of the head, and those of the body."""
    widths = panel.label_widths(_PAGE)
    wraps = [have < need for have, need in zip(widths, panel.widths, strict=False)]
    flexible = sum(width for width, wrap in zip(widths, wraps, strict=True) if wrap)
    taken = panel.fixed + sum(widths) - flexible
    kinds = [
        rf">{{\raggedright\arraybackslash\hangindent=.6em\hspace{{0pt}}}}"
        rf"p{{{width / flexible:.2f}"
        rf"\dimexpr\linewidth-{taken:.1f}em\relax}}"
        if wrap
        else "l"
        for width, wrap in zip(widths, wraps, strict=True)
    ]
    kinds += "r" * (len(panel.columns) - len(kinds))
    form = rf"@{{\extracolsep{{\fill}}}}{''.join(kinds)}@{{}}"
    texts = [marked_up(column, "latex") for column in panel.columns]
    for at in (at for at, wrap in enumerate(wraps) if wrap):
        texts[at] = list(
            map(_breakable, [panel.columns[at].header, *panel.columns[at].cells])
        )
    # A row that began with [ would be read as an option of the \\ before it.
    texts[0] = [f"{{}}{cell}" if cell[:1] == "[" else cell for cell in texts[0]]
    header, *body = (" & ".join(row) + r" \\" for row in zip(*texts, strict=True))
    return form, [r"\toprule", *_spanner_lines(panel), header, r"\midrule"], body


def _spanner_lines(panel: Panel) -> list[str]:
    names, rules, start = [], [], 1
    for name, width in spanners(panel.columns):
        names.append(rf"\multicolumn{{{width}}}{{c}}{{{latex(name)}}}")
        rules += [rf"\cmidrule(l){{{start}-{start + width - 1}}}"] if name else []
        start += width
    return [" & ".join(names) + r" \\", "".join(rules)] if names else []


def _tabular(panel: Panel) -> str:
    form, head, body = _parts(panel)
    start = rf"\begin{{tabular*}}{{\linewidth}}{{{form}}}"
    return "\n".join([start, *head, *body, r"\bottomrule", r"\end{tabular*}"])


def _longtable(panel: Panel, title: str = "", label: str | None = None) -> str:
    form, head, body = _parts(panel)
    lines = [rf"\begin{{longtable}}{{{form}}}"]
    if title:
        lines.append(
            rf"\caption{{{title}}}" + (rf"\label{{{label}}}" if label else "") + r" \\"
        )
    lines += [
        *head,
        r"\endfirsthead",
        *head,
        r"\endhead",
        r"\bottomrule",
        r"\endfoot",
        *body,
    ]
    # A longtable uses up a table number even when it has no caption.
    return "\n".join(
        [*lines, r"\end{longtable}" + ("" if title else r"\addtocounter{table}{-1}")]
    )
