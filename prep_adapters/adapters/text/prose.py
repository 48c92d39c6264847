"""Name the estimates that stand apart from their names.

In "the hazard ratio for stroke was 0.80 (95% CI 0.70 to 0.91)", limits follow a number
that has no label. The words before it say whether it is an effect, or only a mean.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from prep_adapters.adapters.text.clauses import Clause, effect
from prep_adapters.adapters.text.names import DESCRIPTIVE, SPELT, describes, name_of
from prep_adapters.adapters.text.notation import NUMBER, UNIT
from prep_adapters.adapters.text.patterns import CONFIDENCE, LEVEL

_REACH = 250
_AMOUNT = re.compile(
    rf"(?<![^ (\[=:])(?P<number>{NUMBER})(?P<percent> ?%)?"
    rf"(?P<unit>{UNIT}{{0,2}})[,;]? ?[(\[]?$"
)
_NAME = re.compile(rf"(?<![\w-]){SPELT}(?![\w-])")
_HEADER = re.compile(rf" ?[(\[](?:\w{{1,5}}|(?:with )?{LEVEL} ?% ?{CONFIDENCE})[)\]]")
# What a name is of, and then the word or sign that leads to its number.
_QUALIFIER = re.compile(
    r"(?: (?:for|of|in|on|between|per|with|among|at|from|after|associated|comparing"
    r"|compared|versus|vs\.?)\b(?:(?! was | were | is | but )[^,;:()=]){1,120}?)?"
    r"(?:(?P<verb> (?:was|were|is|of|being)(?: estimated (?:at|as|to be)| only)?)"
    r"|(?P<sign> ?[=:,])) $"
)
_OPENS_CLAUSE = re.compile(r"(?:^|[(\[;,])(?: ?[\w-]{1,15}){0,3} ?$")
_DENIED = re.compile(r"\bno (?:\w{1,15} ){0,2}$")
# Between the members of "1.4 (1.1-1.8) for men and 1.2 (0.9-1.6) for women".
_NEXT_IN_LIST = re.compile(
    r"[)\]]{0,2}(?: (?:for|in|at|among) [^,;()]{1,50})?(?:,|,? and) "
)
_OTHER_QUANTITY = re.compile(
    rf"\b(?:{DESCRIPTIVE}|average|rates?|scores?|ages?|levels?|values?|index|area)"
    r"\b[^,;()]{0,40}?(?: was| were| is| of|[=:,])? $",
    re.IGNORECASE,
)
_MORE_THAN_A_RATIO = re.compile(r" (?:reduction|increase|difference)")
# "3 kg heavier (95% CI 1 to 5)" is a difference, and "1.5 times as likely" a ratio.
_COMPARISON = re.compile(
    rf"(?<![^ (])(?P<number>{NUMBER})(?P<percent> ?%)?(?: times|[- ]fold)?-?"
    rf"(?P<unit>{UNIT}?? (?:(?:high|low|great|small|larg|long|short|fast|slow"
    r"|heavi|light|few|old|young|earli|lat)er"
    r"|(?:more|less|as) likely|more|less|increase|decrease)(?: [a-z]{1,15}){0,3})"
    r"[,;]? ?[(\[]?$"
)
_CHANGED_BY = re.compile(
    r"\b(?:(?:in|de)creas|reduc|rais|lower|improv|rose|fell|differ)[\w -]{0,50} by $"
)
_LATER_TEST = re.compile(r"[^;]{0,300}?\b[tFz](?:\([\d., ]{1,15}\))? ?=")


def with_named_amounts(sentence: str, clauses: Iterable[Clause]) -> Iterator[Clause]:
    """Yield the clauses, and one for each amount that limits or an error follow."""
    start, last_effect = 0, None
    for clause in clauses:
        if clause.kind in ("limits", "range", "error"):
            reach = max(start, clause.start - 70), clause.start
            amount = _COMPARISON.search(sentence, *reach)
            if amount := amount or _AMOUNT.search(sentence, *reach):
                listed = _NEXT_IN_LIST.fullmatch(sentence, start, amount.start())
                last_effect = _named(amount, last_effect if listed else None)
                # A test later in the sentence is most likely of this same comparison.
                if not (last_effect or _LATER_TEST.match(sentence, clause.start)):
                    last_effect = _compared(amount)
                found = last_effect or Clause("other", *amount.span())
                yield replace(found, end=amount.end("unit"))
        elif clause.kind in ("effect", "other"):
            last_effect = clause if clause.name else None
        start = clause.end
        yield clause


def _named(amount: re.Match[str], listed_after: Clause | None) -> Clause | None:
    """Return an amount as an effect, if the last name before it is its own."""
    if listed_after and listed_after.name:
        return effect(listed_after.name, amount, listed_after.label)
    sentence, at = amount.string, amount.start()
    names = list(_NAME.finditer(sentence, max(at - _REACH, 0), at))
    if not names or describes(sentence, names[-1].start(), names[-1][0]):
        return None
    label = names[-1]
    name, between = name_of(label[0]), _HEADER.sub("", sentence[label.end() : at])
    before = sentence[max(label.start() - 50, 0) : label.start()]
    link = _QUALIFIER.match(between)
    if link and (link["verb"] or _OPENS_CLAUSE.search(before)):
        own = not _DENIED.search(before)
    else:
        # One "hazard ratios" heads a whole list, whose members have no units.
        own = name.role == "ratio" and "." in amount["number"] and not amount["unit"]
        own = own and not _OTHER_QUANTITY.search(between)
        own = own and not _MORE_THAN_A_RATIO.match(between)
    return effect(name, amount, label[0]) if own else None


def _compared(amount: re.Match[str]) -> Clause | None:
    """Return an amount as an effect, if its words make a comparison."""
    sentence, at = amount.string, amount.start()
    if amount.re is _AMOUNT and not _CHANGED_BY.search(sentence, max(at - 60, 0), at):
        return None
    # "30% lower" is a ratio in disguise, whose limits are not on a linear scale.
    if amount["percent"]:
        return None
    label = "ratio" if re.search(r"times|fold", amount[0]) else "difference"
    return effect(name_of(label), amount, label)
