"""Group a sentence's clauses, so that one result is one group."""

import enum
import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from prep_adapters.adapters.text.clauses import Clause


class Link(enum.IntEnum):
    """How closely the text between two clauses ties them together."""

    NONE = enum.auto()
    WORDS = enum.auto()
    SEMICOLON = enum.auto()
    AND = enum.auto()
    COMMA = enum.auto()


_LONGEST_GAP = 90
_MOST_CLAUSES = 30
_ONE_EACH = ("p", "adjusted p", "statistic", "other test", "n")
# Remarks that may stand anywhere in a result: a figure, a tail, the test's name.
_ASIDE = re.compile(
    r"\b(?:(?:see )?(?:fig(?:ure|s?\.?)|table) ?s?\d{1,2}[a-z]?"
    r"|(?:one|two|1|2)[- ]?(?:tailed|sided)|log-?rank|which (?:was|is)(?: not)?"
    r"(?: statistically)? significant|(?:un)?(?:paired|corrected|adjusted)|exact"
    r"|all|both|bonferroni|holm|fdr|tukey|greenhouse-geisser|welch|wald|pearson"
    r"|spearman|student"
    r"|partial|generali[sz]ed|(?:un)?standardi[sz]ed|robust|bootstrap(?:ped)?|crude"
    r"|effect size|anova|cohen|cram[eé]r|likelihood[- ]ratio|lrt|with(?: an?)?"
    r"|(?:mean|on)(?= $))(?:'s)?\b-?|(?<=[,;(] )[\w' -]{1,30}test(?=[,;:])"
)
_PUNCTUATION = re.compile(r"[ ,;()\[\]*]{0,12}(?:and[ (]{1,3})?")
# A unit or a short phrase, as in "HR 1.2 per 10 years of age; 95% CI".
_PHRASE = re.compile(
    r"(?:[)\]]{1,2}(?= (?:for|in|per|among|compared|favou?ring) ))?,?"
    r"(?P<words>[^,;:()\[\]=<>]{1,50})[,;(\[][ (\[]{0,4}"
)
_NEW_CLAIM = re.compile(
    r"\b(?:and|or|but|whereas|while|not|nor|no|unlike|although|was|were|did|had|also)\b"
)
# A p for trend does not test the ratio that it follows, nor does a p after I².
_OWN_TEST = re.compile("trend|int|het|infer|equiv| for ")
_I_SQUARED = re.compile(r"I ?\^?\{?[2²]")


def group(sentence: str, clauses: Iterable[Clause]) -> Iterator[list[Clause]]:
    """Yield the clauses of each result, or of what may be one."""
    members: list[Clause] = []
    links: list[Link] = []  # from each member to the one before it
    for clause in clauses:
        link = _link(sentence, members, clause)
        members.append(clause)
        links.append(link)
        if cut := _first_of_next_result(members, links):
            yield from _each_in_list(members[:cut])
            members, links = members[cut:], links[cut:]
    if members:
        yield from _each_in_list(members)


def _link(sentence: str, members: list[Clause], clause: Clause) -> Link:
    if not members or clause.start - members[-1].end > _LONGEST_GAP:
        return Link.NONE
    own_test = clause.kind == "p" and (
        _OWN_TEST.search(sentence[clause.start : clause.end].lower())
        or _I_SQUARED.match(members[-1].label)
    )
    if own_test and not any(x.kind == "statistic" for x in members):
        return Link.NONE
    gap = sentence[members[-1].end : clause.start]
    if gap == ", ":
        return Link.COMMA
    gap = _ASIDE.sub("", gap.lower())
    if _PUNCTUATION.fullmatch(gap):
        if ";" in gap or ")" in gap:
            return Link.SEMICOLON
        return Link.AND if "and" in gap else Link.COMMA
    phrase = _PHRASE.fullmatch(gap)
    if not phrase or _NEW_CLAIM.search(gap):
        return Link.NONE
    # Words before an estimate or a statistic are more likely to be its own name.
    if clause.kind in ("effect", "statistic", "other test", "other", "range"):
        is_unit = gap[0] not in ",)]" and len(phrase["words"].split()) <= 2
        return Link.WORDS if is_unit else Link.NONE
    return Link.WORDS


def _slot(clause: Clause) -> Hashable:
    """Return what a result has only one of, or None if it can have many of these."""
    if clause.name:
        return clause.name.family
    return clause.kind if clause.kind in _ONE_EACH else None


def _first_of_next_result(members: list[Clause], links: list[Link]) -> int:
    """Return where to cut, now that one more clause has come; 0 for nowhere."""
    last = len(members) - 1
    if links[last] == Link.NONE or last >= _MOST_CLAUSES:
        return last
    slots = list(map(_slot, members))
    if slots[last] is None or (twin := slots.index(slots[last])) == last:
        return 0
    # Cut at the weakest link between the two. Of equal links, prefer one before a
    # statistic, unless the author puts p first, and then the latest.
    p_leads = members[0].kind == "p"
    return min(
        range(twin + 1, last + 1),
        key=lambda at: (links[at], p_leads or members[at].kind != "statistic", -at),
    )


def _each_in_list(members: list[Clause]) -> Iterator[list[Clause]]:
    """Take "r = .3 and .4, p = .02 and .01" apart. An inequality holds for all."""
    yield members
    for at in range(max(len(clause.more) for clause in members)):
        yield [
            _listed(clause, at)
            for clause in members
            if at < len(clause.more) or clause.cells.get("p", "").startswith(("<", ">"))
        ]


def _listed(clause: Clause, at: int) -> Clause:
    if not clause.more:
        return clause
    role, first = next(iter(clause.cells.items()))
    limit = first[0] if first[0] in "<>" else ""
    return replace(clause, cells=clause.cells | {role: limit + clause.more[at]})
