"""What the words around a result say about it."""

import functools
import re
from collections.abc import Collection
from dataclasses import dataclass

from prep_adapters.adapters.text import cues
from prep_adapters.adapters.text.notation import value

_REACH = 250


@dataclass(frozen=True)
class Context:
    """The words around a result, in lower case.

    Attributes
    ----------
    before : str
        The sentence up to the result.
    lead : str
        The part of that which comes after the previous result.
    inside, after : str
        The result itself, and the rest of the sentence.
    """

    before: str
    lead: str
    inside: str
    after: str

    @classmethod
    def of(cls, lower: str, previous_end: int, start: int, end: int) -> "Context":
        """Cut a sentence around a result."""
        first = max(start - _REACH, 0)
        return cls(
            lower[first:start],
            lower[max(first, previous_end) : start],
            lower[start:end],
            lower[end : end + _REACH],
        )

    @functools.cached_property
    def trailing(self) -> str:
        """The words after the result that are still about it."""
        if not cues.NAMES_THE_TEST.match(self.after):
            return ""
        words = cues.TRAILING.match(self.after, int(self.after[0] == ";"))
        return words[0] if words else ""

    def sets_threshold(self, p: str) -> bool:
        """Tell whether p is one that the text sets, and not one that it found."""
        is_limit = p[0] in "<>" or p == "ns"
        if not (is_limit or cues.USUAL_THRESHOLD.fullmatch(p)):
            return False
        return bool(
            cues.THRESHOLD_BEFORE.search(self.before)
            or cues.THRESHOLD_AFTER.match(self.after)
        )

    def is_probability(self) -> bool:
        """Tell whether "p =" gives a parameter, as of a binomial distribution."""
        if cues.F1_SCORE.search(self.before[-30:] + self.inside + self.after[:30]):
            return True
        if not self.inside.startswith(("p =", "p=")):
            return False
        if "probabilit" in self.lead and cues.WITH_AN_ERROR.match(self.after):
            return True
        return bool(cues.PROBABILITY.search(self.before[-70:]))

    def is_planned(self) -> bool:
        """Tell whether a statistic is one to be detected or exceeded."""
        return bool(cues.PLANNED.search(self.lead))

    def reports_statistic(self, *, has_df: bool) -> bool:
        """Tell whether a t or z without a p is a test, as in "(t = 3.12)"."""
        if has_df and not cues.A_PERCENTILE.match(self.inside):
            return True
        return (
            self.before.endswith("(")
            and self.after.startswith(")")
            and bool(cues.A_FINDING.search(self.before))
            and not cues.A_TIME_OR_PLACE.search(self.before[-40:])
        )

    def denies_effect(self) -> bool:
        """Tell whether the words around the result say that there is none."""
        if cues.DENIAL_AFTER.match(self.after):
            return True
        denials = list(cues.DENIAL.finditer(self.lead))
        return bool(denials) and not cues.CLAIM.search(self.lead, denials[-1].end())

    def tests_equivalence(self) -> bool:
        """Tell whether the test is against a margin, to show a small effect."""
        own = self.inside + self.trailing
        if "superior" in self.lead + own:
            return bool(cues.EQUIVALENCE.search(self.inside))
        return bool(cues.EQUIVALENCE.search(own)) or _still_about(
            cues.EQUIVALENCE, self.before
        )

    def names_other_null(self) -> bool:
        """Tell whether an estimate is compared with a value other than 0."""
        # A result with few words of its own, as "or in women", shares the earlier ones.
        words = self.lead if self.lead.count(" ") > 4 else self.before
        if _still_about(cues.OTHER_NULL, words, cues.ANOTHER_SUBJECT):
            return True
        later = cues.OTHER_NULL.search(self.inside + self.after)
        if later is None:
            return False
        turn = cues.ANOTHER_SUBJECT.search(later.string, len(self.inside))
        return turn is None or turn.start() >= later.start()

    def names(self, test: re.Pattern[str]) -> bool:
        """Tell whether one of these tests is named in the result, or next to it."""
        return bool(
            test.search(self.lead[-40:]) or test.search(self.inside + self.trailing)
        )

    def reports(self, p: str) -> bool:
        """Tell whether a p that stands alone is a result: not a key, or algebra."""
        if p == "ns":
            return self.inside[0] == "p" or bool(cues.ABOUT_A_TEST.search(self.before))
        if p[0] in "<>":
            if cues.KEY.search(self.before[-60:]):
                return False
            return not self._in_prose() or (
                value(p) < 0.05 and bool(cues.WAS_SIGNIFICANT.search(self.before[-45:]))
            )
        if p.isdigit():
            return p == "1" and bool(
                cues.ABOUT_A_TEST.search(self.before + self.trailing)
            )
        if "val" in self.inside:
            return not (cues.USUAL_THRESHOLD.fullmatch(p) and self._in_prose())
        return not self._in_prose() or bool(cues.ABOUT_A_TEST.search(self.before))

    def calls_adjusted(self, p_at: int, *, omnibus: bool) -> bool:
        """Tell whether p is adjusted. It starts `p_at` characters into the result.

        The post-hoc tests that a sentence names do not adjust its `omnibus` test.
        """
        up_to_p = (self.before + self.inside[:p_at])[-20:]
        near = f"{self.lead[-40:]}{self.inside}{self.trailing}"
        if cues.UNADJUSTED.search(near):
            return False
        omnibus = omnibus or bool(cues.OF_AN_ANOVA.search(up_to_p))
        after = cues.POST_HOC.sub("", self.trailing) if omnibus else self.trailing
        if cues.CALLED_ADJUSTED.search(up_to_p) or cues.ADJUSTED_AFTER.search(after):
            return not cues.REPAIRED.search(near)
        if omnibus:
            return bool(cues.ADJUSTED_BEFORE.search(self.inside))
        earlier = cues.ADJUSTED_BEFORE.search(self.before + self.inside)
        return bool(earlier or cues.ADJUSTED_LATER.match(self.after))

    def checks_assumption(self, roles: Collection[str]) -> bool:
        """Tell whether a result with these roles tests an assumption, or a fit."""
        own = self.inside + self.trailing
        if cues.CHECK.search(own) and not cues.MOVES_ON.search(self.trailing):
            return True
        is_effect = any(role in roles for role in ("t", "estimate", "ratio", "r", "d"))
        if not is_effect and self._tests_heterogeneity(roles):
            return True
        # The change in a model's fit does test an effect.
        if (
            "chi2" in roles
            and "δ" not in own
            and cues.FIT_INDEX.search(self.after[:30])
        ):
            return True
        # A list of checks may follow one mention, but a t or an estimate ends it.
        return _still_about(cues.CHECK, self.lead if is_effect else self.before)

    def tails(self) -> str:
        """Return "one-sided" or "two-sided" if the sentence says so, or else ""."""
        # An earlier bracket holds what was said of another result.
        for words in (self.inside, self.trailing, self.before):
            if "tail" in words or "sided" in words:
                if words is self.before:
                    words = re.sub(r"\([^()]{0,200}[=<][^()]{0,200}\)", "", words)
                    words = re.sub(rf"(?<=\d),? \(?{cues.ONE_TAIL}", "", words)
                if said := list(cues.TAILS.finditer(words)):
                    return "one-sided" if said[-1]["one"] else "two-sided"
        return ""

    def _tests_heterogeneity(self, roles: Collection[str]) -> bool:
        is_named = cues.CALLED_HETEROGENEITY.search(self.lead[-40:])
        if self.inside[0] == "q" and is_named:
            return True
        if self.inside[0] == "q" or is_named:
            return bool(cues.META_ANALYSIS.search(self.before + self.after))
        if "chi2" in roles and cues.I_SQUARED_NEXT.match(self.after):
            return True
        return "z" not in roles and bool(
            cues.HETEROGENEITY.search(self.inside)
            or cues.AFTER_I_SQUARED.search(self.before[-25:])
        )

    def _in_prose(self) -> bool:
        tail = self.before[-160:]
        return bool(cues.IN_PROSE.search(tail[-15:])) or not cues.SET_APART.search(tail)


def _still_about(
    topic: re.Pattern[str], words: str, moves_on: re.Pattern[str] = cues.MOVES_ON
) -> bool:
    """Tell whether the words name a topic, and do not then move on from it."""
    mentions = list(topic.finditer(words))
    return bool(mentions) and not moves_on.search(words, mentions[-1].end())
