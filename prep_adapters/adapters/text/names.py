"""What estimates are called, and which role and `effect_name` each name has."""

import functools
import re
from typing import NamedTuple

from prep_adapters.adapters.text.notation import value

_RHO = "\N{GREEK SMALL LETTER RHO}"
_GAMMA = "\N{GREEK SMALL LETTER GAMMA}"


class Name(NamedTuple):
    """One kind of estimate.

    `words` are matched in any case, and like `initials` may be followed by their
    number directly. A `symbol` needs "=". A result has one estimate of each `family`.
    """

    role: str
    family: str
    effect_name: str
    words: str = ""
    initials: str = ""
    symbol: str = ""


def _adjusted(initials: str) -> str:
    """Allow for "aOR", "ORs", "OR_adj" and "ORQ4 vs Q1"."""
    subscript = r" ?adj(?:usted)?|_\{[^{}]{1,20}\}|_\w{1,12}| ?[QT]\d ?vs\.? ?[QT]\d"
    return rf"(?:[aAcCms]|adj\.?)?{initials}s?(?:{subscript})?"


def _subscript(words: str) -> str:
    return rf"(?:_\{{(?:{words})\}}|[_ ]?(?:{words}))"


_ANY_SUBSCRIPT = r"(?:_\{[^{}]{1,30}\}|_\w{1,20}|\d{1,2})?"
NAMES = [
    Name(
        "estimate",
        "b",
        "log ratio",
        r"(?:log|ln)[- (]{0,2}(?:odds(?:[- ]ratio)?|(?:hazard|risk|rate|response) ratio"
        r"|or|hr|rr)\)?|log ?_?\{?(?:2|10)?\}?[- (]{0,2}fold[- ]change\)?",
    ),
    # It is a risk ratio less 1, so its null is 0.
    Name(
        "estimate",
        "difference",
        "excess risk",
        "excess (?:relative risk|odds ratio)s?"
        "|relative excess risk(?: due to interaction)?",
        "ERR|RERI",
    ),
    Name("ratio", "ratio", "odds ratio", "odds[- ]?ratios?", _adjusted("OR")),
    Name("ratio", "ratio", "hazard ratio", "hazards?[- ]?ratios?", _adjusted("S?HR")),
    Name(
        "ratio",
        "ratio",
        "risk ratio",
        "risk[- ]ratios?|relative risks?",
        _adjusted("RR"),
    ),
    Name("ratio", "ratio", "rate ratio", "rate[- ]ratios?", _adjusted("IRR")),
    Name("ratio", "ratio", "prevalence ratio", "prevalence ratios?", _adjusted("PR")),
    Name(
        "ratio",
        "ratio",
        "standardized ratio",
        "standardi[sz]ed (?:mortality|morbidity|incidence) ratios?",
        "S[MI]Rs?",
    ),
    Name(
        "ratio", "ratio", "ratio of means", "ratio of means|geometric mean ratio", "GMR"
    ),
    # Alone, the word is not the end of "sex ratio" or "likelihood ratio".
    Name(
        "ratio",
        "ratio",
        "ratio",
        r"exp ?\((?:[bβ]|beta|coef|estimate)\)|fold[- ](?:change|difference)(?! ?\(log)"
        r"|exponentiated (?:regression |beta |β )?"
        r"(?:coefficients?|estimates?|beta|[bβ])",
        symbol=r"(?<![\w-] )(?<!-)ratio|e\^?\{?β\}?",
    ),
    Name(
        "r",
        "r",
        "Spearman's correlation",
        r"spearman(?:'?s)?(?: rank)?"
        rf"(?: correlation(?: coefficient)?| rho| {_RHO}| r{_subscript('s')}?)",
        symbol=rf"[Rr]ho|{_RHO}{_subscript('s')}?|[rR]{_subscript('[sS]|Spearman')}",
    ),
    Name(
        "r",
        "r",
        "partial correlation",
        "partial (?:correlation(?: coefficient)?|r)",
        symbol=f"r{_subscript('partial')}|pr",
    ),
    Name(
        "r",
        "r",
        "correlation",
        "correlation(?: coefficient)?",
        symbol=f"[rR]{_subscript('[pP]|pb|[pP]earson|xy')}?",
    ),
    Name(
        "d",
        "d",
        "d",
        rf"cohen'?s? d{_subscript('z|s|av|rm')}?|hedge(?:s'?s?|'s) g"
        "|standardi[sz]ed mean differences?",
        "SMD",
        f"d{_subscript('z|s|av|rm|unb')}?|g",
    ),
    Name(
        "estimate",
        "difference",
        "difference",
        "(?:mean |risk )?differences?(?:[- ]in[- ]differences?)?|contrast",
        "[aW]?MD|a?RD",
        f"M{_subscript('[dD]iff?(?:erence)?|D')}|Δ(?: ?M)?|[dD]iff",
    ),
    Name(
        "estimate",
        "beta",
        "coefficient",
        "beta(?: coefficient| weight)?",
        symbol=rf"β\^?{_ANY_SUBSCRIPT}",
    ),
    Name(
        "estimate",
        "b",
        "coefficient",
        r"coefficients?(?! of (?:variation|determination|inbreeding|friction))"
        r"|coeff?\b\.?|slopes?|elasticity",
        symbol=rf"[bB{_GAMMA}]{_ANY_SUBSCRIPT}",
    ),
    Name(
        "estimate",
        "b",
        "estimate",
        r"estimates?|est\.|(?:(?:in)?direct|total|treatment|marginal) effect"
        "|effect(?: size)?",
        "AT[ET]|AME",
        "ab",
    ),
]
SPELT = "(?:{})".format(
    "|".join(
        [f"(?i:{x.words})" for x in NAMES] + [x.initials for x in NAMES if x.initials]
    )
)
SYMBOL = "(?:{})".format("|".join(x.symbol for x in NAMES if x.symbol))

# Quantities that describe one group, or an instrument, and so have no null of 0.
DESCRIPTIVE = (
    "prevalence|incidence|proportion|sensitivity|specificity|accuracy|survival|auc"
    "|reliability|agreement|heritability|abundance|population|density|intercept|kappa"
    "|alpha|intra-?class|concordance|gini|dice|hill|diffusion|variation|mean|median"
)
_NO_EFFECT = re.compile(
    rf"(?:{DESCRIPTIVE}|retest|rater|extinction|partition|important|detectable) $"
)
# The words that give a label another meaning, and the least value at which they do.
_VITAL_SIGNS = r"bpm|beats|breaths|heart rate|respirat|\bHR \d\d"
_HOMONYMS = {
    label: (re.compile(words, re.IGNORECASE), least)
    for label, words, least in [
        ("HR", _VITAL_SIGNS, 8),
        ("RR", _VITAL_SIGNS, 8),
        ("IRR", "rater|coder|reliab|agreement|rate of return", 0),
        ("PR", r"response|PR interval|precision|AUC|progesterone|pulse", 0),
        ("SMR", "metaboli|rhythm", 0),
        ("SIR", "signal|suscept", 0),
        ("ERR", "error", 0),
    ]
}
# A calibration slope is compared with 1, and r is also a rate of growth.
_OTHER_MEANING = {
    "slope": re.compile(r"calibration $"),
    "r": re.compile(r"(?:rate|rate of \w{1,12}|radius)(?: was| is| of)? $"),
}
# Words that make a ratio's name that of its logarithm, or of a difference.
_OF_RATIO = (
    r"(?:(?:the|two|mean|resting|peak|maxim\w\w|average|adjusted|pooled) ){0,3}$"
)
_LOG_OF = re.compile(
    r"\b(?:(?:log|ln)(?:[- ]?(?:e|2|10))?(?:[- ](?:transformed|scaled?))?|logged"
    rf"|(?:log|logarithm) of) {_OF_RATIO}"
)
_CHANGE_IN = re.compile(
    r"\b(?:(?:change|difference|(?:in|de)crease|reduction|rise|fall|drop)s? in"
    rf"|differences? (?:between|of)|delta|δ) {_OF_RATIO}"
)
_LOG_RESPONSE_RATIO = re.compile(
    r"\b(?:log|ln)[\w -]{0,20} response ratio", re.IGNORECASE
)
_ESTIMATE_OF = re.compile(
    r" of (?:(?!(?:in|of|on|for|was|is) )[\w-]{1,15} ){0,3}"
    rf"(?:{DESCRIPTIVE}|average|rate|risk|probability|share|size)\b",
    re.IGNORECASE,
)
# These may also be heart rates, or be given in percent of the expected value.
_NEVER_LARGE = re.compile(r"[HRP]R$|S[MI]R|GMR|(?i:standardi|geometric)")


@functools.lru_cache(maxsize=256)
def name_of(label: str) -> Name:
    """Return the kind of estimate that a label, matched by the patterns here, names."""
    return next(
        x
        for x in NAMES
        if re.fullmatch(f"(?i:{x.words})|{x.initials}|{x.symbol}", label)
    )


def name_at(sentence: str, at: int, label: str) -> Name:
    """Return what a label names in its place: "the change in HR" is a difference."""
    name = name_of(label)
    if name.role != "ratio":
        return name
    before = sentence[max(at - 60, 0) : at].lower()
    if _LOG_OF.search(before) or (
        label == "RR"
        and _LOG_RESPONSE_RATIO.search(sentence, max(at - 250, 0), at + 250)
    ):
        return name_of("log odds")
    return name_of("difference") if _CHANGE_IN.search(before) else name


def describes(sentence: str, at: int, label: str) -> bool:
    """Tell whether a word beside a name makes it no effect: "Gini coefficient"."""
    if other := _OTHER_MEANING.get(label):
        return bool(other.search(sentence[max(at - 30, 0) : at].lower()))
    if not label.lower().startswith(("coef", "est", "corr", "diff", "mean diff")):
        return False
    if label.lower().startswith("est") and _ESTIMATE_OF.match(
        sentence, at + len(label)
    ):
        return True
    word = _NO_EFFECT.search(sentence[max(at - 16, 0) : at].lower())
    is_difference = name_of(label).family == "difference"
    return bool(
        word and (not is_difference or word[0] in ("important ", "detectable "))
    )


def is_homonym(sentence: str, at: int, label: str, cell: str) -> bool:
    """Tell whether a number shows that its label is no ratio, as in "HR 72 bpm"."""
    if _NEVER_LARGE.match(label) and value(cell) >= (30 if "." in cell else 10):
        return True
    if label not in _HOMONYMS:
        return False
    words, least = _HOMONYMS[label]
    return value(cell) >= least and bool(
        words.search(sentence, max(at - 80, 0), at + 80)
    )
