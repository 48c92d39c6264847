"""Label each result with the words by which a reader can tell it."""

import re

_LONGEST = 60
_LONGEST_OPENING = 40
_BRACKETS = re.compile(r" ?(?:\([^()]{0,200}\)|\[[^\[\]]{0,200}\])")
# What is left of the previous result: ", Wald test);".
_REST_OF_BRACKET = re.compile(r"[^()]{0,200}\)")
# "old: M = 661 ms".
_ASSIGNMENT = re.compile(
    r"(?:(?<=[,;] )[\w -]{1,30}: )?[^ ,;]{1,12} ?= ?[^ ,;]{1,15}(?: \w{1,3}(?=[,;]|$))?"
)
# A limit, a number, a figure, or a word that belongs to the result itself.
_NO_LABEL = re.compile(
    r"[<>≤≥]|^(?:respectively|all|both|corrected|adjusted|[\d.%± ]{1,20}"
    r"|(?:see )?(?:[fF]ig(?:ure|\.)?|[tT]able) ?S?\d{1,2}\w?)$"
)
_PARTS = re.compile(r"[,;] ")
_LAST_WORDS = re.compile(
    r"(?:(?:^|[ ,:]{1,2})(?:the|an?|with|and|vs|was|were|is|of|being)){1,3}$"
)
# Such words go on from the sentence's first result: "or gender", "but not in men".
_GOES_ON = re.compile(
    r"(?:and|or|nor|but|as well as|than|not)\b|\S{1,20}(?: \S{1,20})?$"
)
_PUNCTUATION = " ,;:.()[]"


def label(lead: str, opening: str) -> str:
    """Return the label that the words since the last result give, or "".

    `opening` is the label of the sentence's first result, if this is not that one.
    """
    words = _words(lead)
    if opening and len(words) < _LONGEST_OPENING and _GOES_ON.match(words):
        return f"{_end(opening, _LONGEST - len(words))} … {words}"
    return _end(words, _LONGEST)


def label_from_after(after: str) -> str:
    """Return a label for a result that opens its sentence."""
    words = _words(after.split(";")[0])
    if len(words) > _LONGEST:
        return words[:_LONGEST].rsplit(" ", 1)[0] + "…"
    return words


def _words(lead: str) -> str:
    """Return text without its brackets, and without the numbers between its commas."""
    lead = _BRACKETS.sub("", _BRACKETS.sub("", lead))  # brackets may be nested
    if rest := _REST_OF_BRACKET.match(lead):
        lead = lead[rest.end() :]
    outside, bracket, inside = lead.rpartition("(")
    # A bracket that gives means has the groups' names, which are not the result's.
    if bracket and "=" in inside and ":" not in inside.rpartition("=")[2]:
        inside = ""
    kept = (_without_numbers(part) for part in (outside, inside))
    words = ": ".join(filter(None, kept))
    if last := _LAST_WORDS.search(words, max(len(words) - 20, 0)):
        words = words[: last.start()]
    return words if re.search(r"[^\W\d]{2}", words) else ""


def _without_numbers(words: str) -> str:
    if "=" in words:
        words = _ASSIGNMENT.sub("", words)
    parts = (part.strip(_PUNCTUATION) for part in _PARTS.split(words))
    # A long part is a claim that happens to hold a number: "scores > 3 were rare".
    kept = (x for x in parts if x and (x.count(" ") > 5 or not _NO_LABEL.search(x)))
    return ", ".join(kept)


def _end(words: str, length: int) -> str:
    if len(words) <= length:
        return words
    return "…" + words[-length:].split(" ", 1)[-1]
