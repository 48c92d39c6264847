"""Pick out the sentences that could hold a result, and even out their typography."""

import html
import re
import unicodedata
from collections.abc import Iterator

from prep_adapters.adapters.text.notation import LOST

_ABBREVIATIONS = ("vs", " v", "al", "Fig", "Figs", "cf", "adj", "Exp", "approx", "Std")
_SENTENCE_END = re.compile(
    r"[.?\n](?:(?<=\n)[ \t\r]{0,40}\n|(?<!\n)"
    + "".join(rf"(?<!{word}\.)" for word in _ABBREVIATIONS)
    + r"(?<!\.[a-zA-Z]\.)(?=\s{1,40}(?:[A-Z]|\([A-Za-z]\))))"
)
# Every result has one of these, and most sentences have none.
_SIGN_OF_RESULT = re.compile(
    r"[.,·]\d|[=<>≤≥⩽⩾¼%]|C[IL]|SE|s\.e|\((?:n\.?s|N\.?S)|rror\b|nterval"
)

_REFERENCES = re.compile(
    r"\n[ \t#\d.]{0,9}(?i:references?(?: list| cited| and notes)?|bibliography"
    r"|(?:literature|works) cited)[ \t:\r]{0,9}(?=\n)"
)
_AFTER_REFERENCES = re.compile(
    r"\n[ \t#\f]{0,9}(?i:abstract|appendi|supplement|supporting|fig(?:ure|\.)|table"
    r"|(?:foot|end)?notes\b|(?:online )?methods\b|results\b|(?:study|experiment) \d)"
)
# A list opens with "Doe, A.", "Doe AB", "A. Doe" or "Doe, Ann".
_AUTHOR = re.compile(
    r"[\s\d.\[\]]{1,20}.{0,50}?(?:[^\W\d](?:,\s?[A-Z]| [A-Z]{1,3}\b)|\b[A-Z]\.)"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_LONGEST_REFERENCE = 600

# Markdown, HTML and LaTeX, each with what is left of it.
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<![\w*])(\*{1,3}|_)([^\W\d_]{1,4})\1(?![^\W\d_])", r"\2"),
        (r"</?(?:i|b|em|strong)>", ""),
        (r"<sub>([^<]{0,30})</sub>|\\textsubscript\{([^}]{0,30})\}", r"_{\1\2}"),
        (r"<sup>([^<]{0,30})</sup>|\\textsuperscript\{([^}]{0,30})\}", r"^{\1\2}"),
        (r"\\(?:text(?:it|bf|rm)?|emph|math(?:it|rm))\{([^{}]{0,30})\}", r"\1"),
        (r"\$(?!\d)|(?<=[-=<>])\$(?!\d{1,3},\d{3})|\\(?=[%*_])", ""),
    ]
]
_HAS_MARKUP = re.compile(r"[*$\\]|</|_\w{1,4}_")
_LATEX = {"chi": "χ", "beta": "β", "eta": "η", "times": "x", "pm": "±"}
_LATEX |= {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "rho": "rho"}
_LATEX_NAME = re.compile(rf"\\({'|'.join(_LATEX)})(?![a-z])")
_ENTITY = re.compile(r"&#?\w{1,8};")

_HYPHENATED = re.compile(r"-(?<=[a-z\ufb00-\ufb04]-) ?\r?\n(?=[a-z]{2})")
# What a PDF leaves of a glyph that it cannot name. A wide gap may have held a minus.
_GLYPH = re.compile(
    r"\(cid:\d{1,5}\)|/C0(?= ?[\d.])|\xad(?=[\d.])|(?<=\S = ) (?=[\d.])"
)
_INVISIBLE = re.compile("[\xad\u200b-\u200d\u2060-\u2064\ufeff]")
_LIGATURES = re.compile("[\ufb00-\ufb04]")
_MATH_LETTERS = re.compile("[\U0001d400-\U0001d7ff]{1,20}")
_SPACES = re.compile(r"[^\S\x1c-\x1f]{2,}|[^\S \x1c-\x1f]")


def sentences(text: str) -> Iterator[str]:
    """Yield, each on one line, the sentences outside reference lists with numbers."""
    for part in _outside_references(text):
        start = 0
        for end in [*(stop.end() for stop in _SENTENCE_END.finditer(part)), len(part)]:
            if _SIGN_OF_RESULT.search(part, start, end):
                yield _one_line(part[start:end])
            start = end


def _outside_references(text: str) -> Iterator[str]:
    text, start = f"\n{text}", 0
    while heading := _REFERENCES.search(text, start):
        yield text[start : heading.start()]
        start = _end_of_references(text, heading.end())
    yield text[start:]


def _end_of_references(text: str, at: int) -> int:
    """Follow a list for as long as years keep coming, or to the next heading.

    A table of contents also has the word, and an appendix may come after the list.
    """
    if not _AUTHOR.match(text, at):
        return at
    while True:
        reach = at + _LONGEST_REFERENCE
        heading = _AFTER_REFERENCES.search(text, at, reach)
        year = _YEAR.search(text, at, heading.start() if heading else reach)
        if not year:
            break
        at = year.end()
    if (blank_line := text.find("\n\n", at, reach)) >= 0:
        reach = blank_line
    return min(heading.start(), reach) if heading else reach


def _one_line(sentence: str) -> str:
    if _HAS_MARKUP.search(sentence):
        for pattern, replacement in _MARKUP:
            sentence = pattern.sub(replacement, sentence)
        sentence = _LATEX_NAME.sub(lambda name: _LATEX[name[1]], sentence)
    sentence = _ENTITY.sub(lambda entity: html.unescape(entity[0]), sentence)
    sentence = _GLYPH.sub(LOST, _HYPHENATED.sub("", sentence))
    if not sentence.isascii():
        sentence = _MATH_LETTERS.sub(_plain_letters, _INVISIBLE.sub("", sentence))
        sentence = _LIGATURES.sub(
            lambda x: unicodedata.normalize("NFKC", x[0]), sentence
        )
    return _SPACES.sub(" ", sentence).strip(" ")


def _plain_letters(letters: re.Match[str]) -> str:
    """Set italic letters upright. Their font may be all that parts them from a word."""
    joined = letters.string[letters.start() - 1 : letters.start()].isalpha()
    plain = unicodedata.normalize("NFKC", letters[0])
    return f" {plain}" if joined else plain
