"""Name each row as a reader would, not as a formula does."""

import re

from prep_adapters.checks.frames import texts
from prep_adapters.core.index_labels import all_keys
from prep_adapters.report.text.formatted import Formatted
from prep_adapters.report.text.symbols import MINUS

_TIMES = " \N{MULTIPLICATION SIGN} "
# One factor of a formula's term: a name or a call, then perhaps a level.
_CALL = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_FACTOR = re.compile(
    rf"(?P<name>[^\W\d][\w.]*(?:{_CALL})?)(?:\[(?:T\.)?(?P<level>.*?)\])?(?::(?=.)|$)"
)
_QUOTED = re.compile(r"""\bQ\((['"])(.*?)\1\)""")
_CATEGORICAL = re.compile(rf"C\(((?:[^(),]|{_CALL})+)(?:,.*)?\)")
# A line break would end a cell, and Word refuses control characters.
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    """Return text with no line breaks or control characters."""
    return _BLANK.sub(" ", text).strip()


def term_name(term: str) -> str:
    """Return a model term or a contrast in words; any other text is left alone.

    Examples
    --------
    >>> term_name("C(dose, Treatment('low'))[T.high]")
    'dose (high)'
    """
    factors, at = [], 0
    while match := _FACTOR.match(term, at):
        name = match["name"]
        if categorical := _CATEGORICAL.fullmatch(name):
            name = categorical[1]
        name = _QUOTED.sub(r"\2", name)
        if name.startswith("I("):
            name = re.sub(r" ?\*\* ?2$", "²", name[2:-1])
        factors.append(f"{name} ({match['level']})" if match["level"] else name)
        at = match.end()
    if at < len(term):
        return term.replace(" - ", f" {MINUS} ").replace(" * ", _TIMES)
    return "Intercept" if term == "const" else _TIMES.join(factors)


def label_columns(results: Formatted) -> list[tuple[str, list[str]]]:
    """Return the header and cells of each column that names the rows."""
    e = results.effects
    columns = [(key, one_line(str(key)), values) for key, values in all_keys(e).items()]
    columns += [("outcome", "Outcome", e.outcome), ("term", "Term", e.term)]
    found = []
    for name, header, values in columns:
        labels = results.each(texts(values))
        shown = {
            x: one_line(term_name(x) if name == "term" else x) for x in set(labels)
        }
        column = [shown[label] for label in labels]
        # An index of terms is there twice: as itself, and as `term`.
        if any(shown.values()) and (name == "term" or labels != results.words("term")):
            found.append((header, column))
    if not found and results.size > 1:
        return [
            ("Row", [one_line(str(label)) for label in results.table.owned.frame.index])
        ]
    return found


def keyed(header: str, labels: list[str]) -> list[str]:
    """Return labels that can stand without their header, as "site = north" can."""
    if header in ("Outcome", "Term", "source"):
        return labels
    return [label and f"{header} = {label}" for label in labels]


def row_names(results: Formatted) -> tuple[list[str], str]:
    """Return one name per row, and the part of the name that all rows share."""
    columns = label_columns(results)
    if len(set(zip(*(x for _, x in columns), strict=True))) < results.size:
        methods = list(map(one_line, results.words("method")))  # tell namesakes apart
        columns += [("Term", methods)] if len(set(methods)) > 1 else []
    shared = [keyed(*column)[0] for column in columns if len(set(column[1])) == 1]
    varying = [column for column in columns if len(set(column[1])) > 1]
    own = [keyed(*column) for column in varying]
    if not own and shared:
        own = [[shared.pop()] * results.size]
    elif len(own) == 1 and own[0] != varying[0][1] and _are_words(varying[0][1]):
        # Words can stand alone, if the title says once what they are.
        own = [varying[0][1]]
        shared.append(f"{'by' if shared else 'By'} {varying[0][0]}")
    names = [", ".join(filter(None, parts)) for parts in zip(*own, strict=True)]
    return names or [""] * results.size, ", ".join(shared)


def _are_words(labels: list[str]) -> bool:
    return all(any(map(str.isalpha, label)) for label in labels if label)
