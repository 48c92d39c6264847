"""Read the results in a paper's file."""

import contextlib
import os
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from tqdm.auto import tqdm

from prep_adapters.adapters.text.markup import running_text
from prep_adapters.adapters.text.read import members_of, read_rows, results_table
from prep_adapters.checks.errors import listed, require, shown, warn
from prep_adapters.checks.limits import MAX_FILE_BYTES, check_limit
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.options import explains
from prep_adapters.core.scenario import DEFAULT, Level, PriorLike

_Path: TypeAlias = str | os.PathLike[str]
# A running head or foot is among this many lines at either end of a page.
_MARGIN = 3


@explains()
def read_paper(
    path: _Path | Iterable[_Path],
    *,
    n_ratio: Numbers = 1,
    realization_variance: Numbers = 0,
    prior: PriorLike = None,
    level: Level = 0.95,
) -> pd.DataFrame:
    """Return the statistical results in a paper as the tidy table.

    The text and the captions are read as by `read_text`. Tables are not, although in a
    PDF a result that a cell spells out looks like any other. All formats but plain text
    need the extra `papers`.

    Parameters
    ----------
    path : path, or list of paths
        PDF (.pdf), JATS or TEI (.xml, .nxml, .tei), HTML (.html, .htm, .xhtml), Word
        (.docx), or UTF-8 text (.txt, .md). A file that cannot be read raises an error;
        in a list it is left out, with a warning.

    Returns
    -------
    DataFrame
        The table of `read_text`, with each row's path in `source`.

    Examples
    --------
    >>> from pathlib import Path
    >>> import prep_adapters as prep
    >>> _ = Path("trial.txt").write_text("Fewer died (HR 0.80, 95% CI 0.68 to 0.94).")
    >>> table = prep.read_paper("trial.txt", prior="published")
    >>> table[["source", "term", "estimate", "p_rep"]].round(2)
          source        term  estimate  p_rep
    0  trial.txt  Fewer died       0.8    0.7
    """
    scenario = DEFAULT.updated(
        n_ratio=n_ratio,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
    )
    single = isinstance(path, str | os.PathLike)
    paths: list[Any] = (
        [path] if single else [x for _, x in members_of(path, "path", "a file's path")]
    )
    if wrong := [x for x in paths if not isinstance(x, str | os.PathLike)]:
        raise TypeError(f"path must hold the paths of files, got {shown(wrong[0])}.")
    rows: list[dict[str, Any]] = []
    sources: list[Hashable] = []
    failures = []
    # disable=None hides the bar unless a terminal or a notebook is showing it.
    for one in tqdm(paths, "reading", unit="paper", delay=2, leave=False, disable=None):
        name = os.fspath(one)
        try:
            found = read_rows(paper_text(Path(name)))
        except (OSError, ValueError) as error:
            if single:
                raise
            failures.append(str(error) if name in str(error) else f"{name}: {error}")
            continue
        rows += found
        sources += [name] * len(found)
    if failures:
        count = f"{len(failures)} of {len(paths)} files were left out."
        warn("\n".join([count, *failures]))
    return results_table(rows, sources, scenario)


def paper_text(path: Path) -> str:
    """Return a file's text, or raise an error that says why there is none."""
    if path.suffix.lower() not in _READERS:
        raise ValueError(
            f"path={str(path)[:300]!r} must be a file that ends in one of "
            f"{listed(_READERS, 20)}. For a folder, pass a list of its files. For text "
            "itself, use read_text."
        )
    _check_size(path)
    try:
        return _READERS[path.suffix.lower()](path)
    except (ImportError, PermissionError):
        raise
    except _UnreadableError as error:
        raise ValueError(f"{path} {error}") from None
    except Exception as error:  # the libraries raise many kinds on a damaged file
        raise ValueError(
            f"{path} is broken, or is not a {path.suffix} file, and cannot be read "
            f"({error}). Get another copy."
        ) from error


class _UnreadableError(Exception):
    """A file is sound, but has no text to give. The message follows its path."""


def _check_size(path: Path) -> None:
    size = path.stat().st_size
    if path.suffix.lower() == ".docx":
        # A broken archive is reported when it is read.
        with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
    check_limit(size, MAX_FILE_BYTES, "bytes", "Save the paper's text on its own.")


def _pdf(path: Path) -> str:
    pypdf = require("pypdf", "papers")
    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(path).pages]
    except pypdf.errors.FileNotDecryptedError:
        raise _UnreadableError(
            "is encrypted. Save a copy without the password."
        ) from None
    text = _without_running_heads(pages)
    if not text.strip():
        raise _UnreadableError("has no text, and may be a scan. Run OCR on it first.")
    return text


def _without_running_heads(pages: list[str]) -> str:
    """Join pages without their numbers and heads, which can cut a result in two."""
    lines = [page.strip().splitlines() for page in pages]

    def in_margin(page: list[str]) -> dict[int, str]:
        return {
            at: re.sub(r"\d+", "0", line.strip())
            for at, line in enumerate(page)
            if min(at, len(page) - 1 - at) < _MARGIN and not re.search("[=<>%]", line)
        }

    margins = list(map(in_margin, lines))
    seen = Counter(form for margin in margins for form in set(margin.values()))
    # Left and right pages may have different heads.
    running = {form for form, count in seen.items() if count >= max(3, len(pages) / 3)}
    return "\n".join(
        line
        for page, margin in zip(lines, margins, strict=True)
        for at, line in enumerate(page)
        if margin.get(at) not in running
        and not (margin.get(at) == "0" and at in (0, len(page) - 1))
    )


def _xml(path: Path) -> str:
    return _xml_text(path.read_bytes())


def _xml_text(xml: bytes) -> str:
    etree = require("lxml.etree", "papers")
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
    return running_text(etree.fromstring(xml, parser))


def _html(path: Path) -> str:
    etree, page = require("lxml.etree", "papers"), path.read_bytes()
    # lxml follows a declared character set, but would otherwise assume Latin-1.
    encoding = None if re.search(rb"(?i)<meta[^>]{1,200}charset", page) else "utf-8"
    parser = etree.HTMLParser(encoding=encoding, no_network=True, huge_tree=True)
    return running_text(etree.fromstring(page, parser))


def _word(path: Path) -> str:
    docx = require("docx", "papers")
    with path.open("rb") as file:
        # Word keeps a document with a password in its older kind of container.
        if file.read(4) == b"\xd0\xcf\x11\xe0":
            raise _UnreadableError(
                "is encrypted, or an old .doc. Save a .docx copy without a password."
            )
    body = docx.Document(str(path)).part
    links = body.rels.values()
    notes = [link.target_part for link in links if link.reltype.endswith("notes")]
    return "\nNotes\n\n".join(_xml_text(part.blob) for part in [body, *notes])


def _plain(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if text.count("\0") > len(text) / 10:
        raise _UnreadableError("is not UTF-8 text. Save it as UTF-8.")
    return text


_READERS: dict[str, Callable[[Path], str]] = {
    ".pdf": _pdf,
    **dict.fromkeys([".xml", ".nxml", ".tei"], _xml),
    **dict.fromkeys([".html", ".htm", ".xhtml"], _html),
    ".docx": _word,
    **dict.fromkeys([".txt", ".md"], _plain),
}
