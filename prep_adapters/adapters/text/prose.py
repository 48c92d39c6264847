"""Name the estimates that stand apart from their names.

In "the hazard ratio for stroke was 0.80 (95% CI 0.70 to 0.91)", limits follow a number
that has no label. The words before it say whether it is an effect, or only a mean.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from prep_adapters.adapters.text.clauses import FOLD, PRECISION, Clause, effect
from prep_adapters.adapters.text.estimate import is_midway
from prep_adapters.adapters.text.names import (
    DESCRIPTIVE,
    SPELT,
    describes,
    name_at,
    name_of,
)
from prep_adapters.adapters.text.notation import NUMBER, UNIT, as_cell
from prep_adapters.adapters.text.patterns import CONFIDENCE, LEVEL

_REACH = 250
_AMOUNT = re.compile(
    rf"(?<![^ (\[=:])(?P<number>{NUMBER})(?P<percent> ?%)?"
    rf"(?P<unit>-fold|{UNIT}{{0,2}})[,;]? ?[(\[]?$"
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
_MORE_THAN_A_RATIO = re.compile(
    r" (?:reduction|(?:in|de)crease\b|difference|change\b|interval|variability)"
    r"|.* by $|.*\blog(?:arithmic)?[- ]scale"
)
_PER_PERSON = re.compile(r"[)\]]? (?:\w{1,12} )?per (?:10[0, ]{1,6}|person|patient)")
_NEW_SUBJECT = re.compile(r"\b(?:was|were|is|are|of|at|with|from|to|versus|vs\.?) $")
_SAME_SUBJECT = re.compile(
    r"^(?:\]|,?(?: which| and)?(?: was)? (?:fell|rose|attenuated|weakened))? to $"
    r"|\b(?:and|but),? (?:(?:for|in|among) [^,;]{1,40} )?(?:it )?(?:was|were) $"
)
_ACCURACY = re.compile(
    r"\b(?:AU(?:RO)?C|ICC|[cC][- ](?:statistic|index)|discriminat|specificity|kappa)"
)
# "Higher HbA1c (0.6, ...)" is a difference, but "higher mortality" may be a ratio.
_MORE_OF = re.compile(
    r"\b(?:higher|lower|greater|longer|shorter|larger|smaller|better|worse) "
    r"(?![^()]{0,40}\b(?:risk|odds|hazard|rate|mortality|incidence|likel|surviv|in ))"
)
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
    r"|\b(?:(?:in|de)creased|rose|fell) $"
)
_CHANGE_NEXT = re.compile(
    r"%?[)\]]? (?:increase|decrease|reduction|rise|higher|lower)\b"
)
_FALL = re.compile(r"decreas|reduc|lower|fell|less|fewer|smaller|shorter|lighter")
_LATER_TEST = re.compile(r"[^;]{0,300}?\b[tFz](?:\([\d., ]{1,15}\))? ?=")


def with_named_amounts(sentence: str, clauses: Iterable[Clause]) -> Iterator[Clause]:
    """Yield the clauses, and one for each amount that limits or an error follow."""
    start, last_effect = 0, None
    names_from = 0  # a name does not reach past another quantity with limits
    for clause in clauses:
        if clause.kind in PRECISION:
            reach = max(start, clause.start - 70), clause.start
            amount = _COMPARISON.search(sentence, *reach)
            if amount := amount or _AMOUNT.search(sentence, *reach):
                listed = _NEXT_IN_LIST.fullmatch(sentence, start, amount.start())
                if (
                    clause.more
                ):  # the amount is only the last of those that they are for
                    last_effect = None
                elif listed and last_effect and last_effect.name:
                    last_effect = effect(last_effect.name, amount, last_effect.label)
                else:
                    last_effect = _named(amount, clause, names_from)
                    last_effect = last_effect or _compared(amount, clause)
                names_from = names_from if last_effect else clause.end
                found = last_effect or Clause("other", *amount.span())
                yield replace(found, end=amount.end("unit"))
        elif clause.kind in ("effect", "other"):
            last_effect = clause if clause.name else None
        start = clause.end
        yield clause


def _named(amount: re.Match[str], precision: Clause, names_from: int) -> Clause | None:
    """Return an amount as an effect, if the last name before it is its own."""
    sentence, at = amount.string, amount.start()
    names = list(_NAME.finditer(sentence, max(at - _REACH, names_from), at))
    if not names or describes(sentence, names[-1].start(), names[-1][0]):
        return None
    label = names[-1]
    name = name_at(sentence, label.start(), label[0])
    between = _HEADER.sub("", sentence[label.end() : at])
    before = sentence[max(label.start() - 50, 0) : label.start()]
    link = _QUALIFIER.match(between)
    if link and (link["verb"] or _OPENS_CLAUSE.search(before)):
        own = not _DENIED.search(before)
    else:
        own = name.role == "ratio" and _is_another_ratio(amount, precision, between)
    return effect(name, amount, label[0]) if own else None


def _is_another_ratio(amount: re.Match[str], limits: Clause, between: str) -> bool:
    """Tell whether an amount is in the list that an earlier "hazard ratio" heads."""
    cell = as_cell(amount["number"])
    if "." not in cell or amount["unit"] or "ci_low" not in limits.cells:
        return False
    if _OTHER_QUANTITY.search(between) or _MORE_THAN_A_RATIO.match(between):
        return False
    if _PER_PERSON.match(amount.string, limits.end):
        return False
    _, after_result, own_words = between.rpartition(")")
    if (
        after_result
        and _NEW_SUBJECT.search(own_words)
        and not _SAME_SUBJECT.search(own_words)
    ):
        return False
    if _ACCURACY.search(own_words):
        return False
    # A ratio's limits are symmetric on the log scale. Narrow ones are so on both.
    if not is_midway(cell, limits.cells):
        return True
    return is_midway(cell, limits.cells, logs=True) and not _MORE_OF.search(own_words)


def _compared(amount: re.Match[str], precision: Clause) -> Clause | None:
    """Return an amount as an effect, if its words make a comparison."""
    sentence, at = amount.string, amount.start()
    words = amount[0]
    if amount.re is _AMOUNT:
        said = _CHANGED_BY.search(sentence, max(at - 60, 0), at)
        if not (said := said or _CHANGE_NEXT.match(sentence, precision.end)):
            return None
        words += said[0]
    # A test later in the sentence is most likely of this same comparison.
    if _LATER_TEST.match(sentence, precision.start):
        return None
    is_ratio = FOLD.search(amount[0]) or FOLD.match(sentence, precision.end)
    label = "ratio" if is_ratio else "difference"
    found = effect(name_of(label), amount, label)
    if found is None or label == "ratio":
        return found
    cell, has_limits = found.cells["estimate"], "ci_low" in precision.cells
    # "Reduced by 2.1 (95% CI -3.4 to -0.8)" has its minus in the verb.
    if has_limits and _FALL.search(words) and is_midway(f"-{cell}", precision.cells):
        cell = found.cells["estimate"] = f"-{cell}"
    # "30% lower" may be a ratio in disguise, whose limits are not symmetric.
    if amount["percent"] and not (
        "." in cell and has_limits and is_midway(cell, precision.cells)
    ):
        return None
    # So may "risk increased 1.5 (1.1 to 2.1)", if they are symmetric as logs.
    is_lopsided = has_limits and not is_midway(cell, precision.cells)
    return (
        None if is_lopsided and is_midway(cell, precision.cells, logs=True) else found
    )
