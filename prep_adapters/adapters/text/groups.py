"""Group a sentence's clauses, so that one result is one group."""

import enum
import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from prep_adapters.adapters.text.clauses import PRECISION, Clause
from prep_adapters.adapters.text.notation import UNIT


class Link(enum.IntEnum):
    """How closely the text between two clauses ties them together."""

    NONE = enum.auto()
    WORDS = enum.auto()
    SEMICOLON = enum.auto()
    AND = enum.auto()
    COMMA = enum.auto()


_LONGEST_GAP = 90
_MOST_CLAUSES = 30
_LONGEST_LIST = 10
_LISTED = ("statistic", "effect", "error", "limits", "p")
_ONE_EACH = ("p", "adjusted p", "statistic", "other test", "n")
_OF_A_TEST = ("p", "adjusted p", "statistic")
# Remarks that may stand anywhere in a result: a figure, a tail, the test's name.
_ASIDE = re.compile(
    r"\b(?:(?:see )?(?:fig(?:ure|s?\.?)|table) ?s?\d{1,2}[a-z]?"
    r"|(?:one|two|1|2)[- ]?(?:tailed|sided)|log-?rank|which (?:was|is)(?: not)?"
    r"(?: statistically)? significant|(?:un)?(?:paired|corrected|adjusted)|exact"
    r"|all|both|bonferroni|holm|fdr|tukey|greenhouse-geisser|huynh-feldt|gg|hf|welch"
    r"|wald|pearson|spearman|student|randomi[sz]ation inference|permutation"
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
# The unit of limits, on either side of their bracket: "[95% CI, 1 to 3 mm Hg]; P".
_CLOSING_UNIT = re.compile(rf"{UNIT}{{0,3}}[)\]]{{1,2}}{UNIT}{{0,2}}[,;] ")
_NEW_CLAIM = re.compile(
    r"\b(?:and|or|but|whereas|while|not|nor|no|unlike|although|was|were|did|had|also)\b"
)
# A p for trend does not test the ratio that it follows, nor does a p after I².
_OWN_TEST = re.compile("trend|int|het|infer|equiv| for ")
_I_SQUARED = re.compile(r"(?:I|τ|tau) ?\^?\{?[2²]")
_LIST_GAP = re.compile(r",? and |, ")


def group(sentence: str, clauses: Iterable[Clause]) -> Iterator[list[Clause]]:
    """Yield the clauses of each result, or of what may be one."""
    members: list[Clause] = []
    links: list[Link] = []  # from each member to the one before it
    for clause in _with_parallel_lists(sentence, clauses):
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
        or _I_SQUARED.match(sentence, members[-1].start)
    )
    if own_test and not any(x.kind == "statistic" for x in members):
        return Link.NONE
    gap = sentence[members[-1].end : clause.start]
    if "heterogeneity" in gap.lower() or _starts_another_test(
        sentence, members, clause
    ):
        return Link.NONE
    if gap == ", ":
        return Link.COMMA
    gap = _ASIDE.sub("", gap.lower())
    if _PUNCTUATION.fullmatch(gap):
        if ";" in gap or ")" in gap:
            return Link.SEMICOLON
        return Link.AND if "and" in gap else Link.COMMA
    if _NEW_CLAIM.search(gap):
        return Link.NONE
    if members[-1].kind in PRECISION and _CLOSING_UNIT.fullmatch(gap):
        return Link.WORDS if clause.kind in _OF_A_TEST else Link.NONE
    if not (phrase := _PHRASE.fullmatch(gap)):
        return Link.NONE
    # Words before an estimate or a statistic are more likely to be its own name.
    if clause.kind in ("effect", "statistic", "other test", "other", "range"):
        is_unit = gap[0] not in ",)]" and len(phrase["words"].split()) <= 2
        return Link.WORDS if is_unit else Link.NONE
    return Link.WORDS


def _starts_another_test(sentence: str, members: list[Clause], clause: Clause) -> bool:
    """Tell whether a statistic cannot be the test of the estimate before it.

    A meta-analysis follows its estimate with Q, or with a chi-square and then I².
    """
    if sentence[clause.start] == "Q":
        return any(x.name for x in members)
    if clause.label == "chi2" and any(x.kind == "limits" for x in members):
        return bool(_I_SQUARED.search(sentence, clause.end, clause.end + 45))
    return False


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


def _with_parallel_lists(sentence: str, clauses: Iterable[Clause]) -> Iterator[Clause]:
    """Make one clause of each list in "t = 2.1 and t = 3.2, p = .04 and p = .003"."""
    runs: list[list[Clause]] = []
    for clause in clauses:
        last = runs[-1][-1] if runs else None
        if (
            last
            and last.kind in _LISTED
            and (last.kind, last.name) == (clause.kind, clause.name)
            and _LIST_GAP.fullmatch(sentence, last.end, clause.start)
        ):
            runs[-1].append(clause)
        else:
            runs.append([clause])
    lengths = [0, *(len(run) + len(run[0].more) for run in runs), 0]
    for run, before, after in zip(runs, lengths, lengths[2:], strict=False):
        is_list = 1 < len(run) <= _LONGEST_LIST and not any(x.more for x in run)
        if is_list and len(run) in (before, after):
            end = run[-1].end
            more = [replace(x, start=run[0].start, end=end) for x in run[1:]]
            yield replace(run[0], end=end, more=more)
        else:
            yield from run


def _each_in_list(members: list[Clause]) -> Iterator[list[Clause]]:
    """Take "r = .3 and .4, p = .02 and .01" apart.

    A single "p <" holds for all. Any other single number goes with the member that it
    stands next to.
    """
    lists = [clause for clause in members if clause.more]
    if not lists:
        yield members
        return
    last = max(len(clause.more) for clause in lists)
    for at in range(last + 1):
        chosen = []
        for clause in members:
            if clause.more:
                chosen += [clause, *clause.more][at : at + 1]
            elif clause.cells.get("p", "").startswith(("<", ">")) or at == (
                0 if clause.start < lists[0].start else last
            ):
                chosen.append(clause)
        yield chosen
