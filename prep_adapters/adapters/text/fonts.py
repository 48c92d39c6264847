"""Give each sign one character, and undo what publishers' fonts do to them in a PDF."""

import re

from prep_adapters.adapters.text.notation import LOST
from prep_adapters.checks.typed import ASCII_SIGNS, DASHES

_UNNAMED = [*range(0x20), *range(0x7F, 0xA0), *range(0xE000, 0xF900), *map(ord, "À□■")]
_FOLDED = dict.fromkeys(_UNNAMED, LOST) | ASCII_SIGNS
_FOLDED |= {
    ord(character): plain
    for characters, plain in [
        ("¼≈", "="),  # many publishers' fonts turn "=" into "¼"
        ("\N{RIGHT SINGLE QUOTATION MARK}\N{PRIME}\N{ACUTE ACCENT}", "'"),
        ("\N{GREEK CAPITAL LETTER CHI}", "χ"),
        ("ß", "β"),
        ("\N{INCREMENT}", "Δ"),
        ("İ", "I"),  # the one letter whose lower case is longer
        *zip("₀₁₂₃₄₅₆₇₈₉₍₎ₛ", "0123456789()s", strict=True),
    ]
    for character in characters
}

_TEST = r"\b(?:[tFr]|χ ?2) ?\([\d., ]{1,15}\)"
_LABEL = r"(?<=[(,;] )|(?<=\()"
_GLYPH = r"[\x00-\x1f\ue000-\uf8ff]"
# Each pattern ends in one wrong character, which only this sign could have been.
_Repairs = list[tuple[re.Pattern[str], str]]
_SIGNS: _Repairs = [
    # A raised dot is a decimal point, as in the limits "1·10-1·50", but for "3·10-4".
    (re.compile(rf"[·∙](?= ?10 ?(?:[\^⁻]|[-{DASHES}] ?\d{{1,3}}(?![\d·∙])))"), "x"),
    # "0.65e0.85". No power of ten has decimals.
    (re.compile(r"e(?<=\de)(?=\d{1,4}\.\d)"), "-"),
]
# These fonts lose the minus sign too, or print it as a 2.
_WRONG_FONTS: _Repairs = [
    (re.compile(pattern), sign)
    for pattern, sign in [
        # "t(38) 5 2.31, p , .05"
        (
            rf"(?:{_TEST}|(?:{_LABEL})(?:[pPtFrzZbBβdM]|SE|SD|OR|HR|RR)) 5"
            r"(?= \d{0,4}\.\d)",
            "=",
        ),
        (rf"(?:{_LABEL})[pP] ,(?= ?0?\.\d)", "<"),
        (rf"(?:{_LABEL})[pP] \.(?= 0?\.\d)", ">"),
        # "tð38Þ ¼ 2:31"
        (r"ð(?=[\d.,;: ]{1,15}Þ)", "("),
        (r"(?<=\d)Þ", ")"),
        (r"[¼<>] ?[^\d ]?\d{0,4}:(?=\d)", "."),
        # A glyph without a name is "=" if p is significant, or has the same glyph.
        (
            rf"(?<!all ){_TEST} (?:({_GLYPH})|{LOST})(?= \D?\d{{1,4}}\.\d\d[,;] "
            rf"[pP] (?:\1|(?:{_GLYPH}|{LOST}) 0?\.0[0-5]))",
            "=",
        ),
    ]
]

# Fonts that print "p < .05" as "p , .05" or "p b .05" lose their minus signs too.
_WRONG_FONT = re.compile(r"[(,;] ?(?:[pP] ?[¼,\\bo5] ?0?\.0\d|r ?= ?20\.\d)")
_NEGATIVE = re.compile(rf"[=¼]\s?(?:[-{DASHES}{LOST}À\x00-\x08]|/C0)\s?\.?\d")


def fold(sentence: str) -> tuple[str, bool]:
    """Return a sentence of the same length, and whether its font was a wrong one."""
    sentence = _repair(sentence, _SIGNS)
    # Few sentences have any of these, which are quicker to find than the patterns.
    is_suspect = any(x in sentence for x in (" 5 ", " ,", " . ", "ð", "¼", LOST))
    is_suspect = is_suspect or not sentence.isprintable()
    repaired = _repair(sentence, _WRONG_FONTS) if is_suspect else sentence
    return repaired.translate(_FOLDED), repaired != sentence


def has_lost_its_minus_signs(text: str) -> bool:
    """Tell whether a text's symbols are garbled, and no number in it is negative."""
    return bool(_WRONG_FONT.search(text)) and not _NEGATIVE.search(text)


def _repair(sentence: str, repairs: _Repairs) -> str:
    characters = None
    for pattern, sign in repairs:
        for match in pattern.finditer(sentence):
            characters = characters or list(sentence)
            characters[match.end() - 1] = sign
    return "".join(characters) if characters else sentence
