"""What a text says or shows about all of its results."""

import functools
import re
from collections.abc import Iterator

from prep_adapters.adapters.text import cues, sphericity
from prep_adapters.adapters.text.fonts import has_lost_its_minus_signs


class Conventions:
    """A text's conventions. Each takes a search, made only if a result needs it."""

    def __init__(self, text: str) -> None:
        self._text = text

    @functools.cached_property
    def no_signs(self) -> bool:
        """Whether every minus sign has been lost."""
        return has_lost_its_minus_signs(self._text)

    @functools.cached_property
    def one_tail(self) -> bool:
        """Whether tests in general are said to be one-tailed."""
        return any(map(cues.POLICY.search, self._passages("tailed", "sided")))

    @functools.cached_property
    def level(self) -> str:
        """The level, in percent, of an interval that is printed without one."""
        said = map(cues.LEVEL_POLICY.search, self._passages("intervals", "CIs"))
        levels = {match[1] for match in said if match}
        return levels.pop() if len(levels) == 1 else "95"

    @functools.cached_property
    def corrects_sphericity(self) -> bool:
        """Whether the text names a correction for sphericity anywhere."""
        passages = self._passages("eisser", "Huynh", "pheric")
        return any(map(sphericity.CORRECTION.search, passages))

    @functools.cached_property
    def has_response_ratios(self) -> bool:
        """Whether RR may be a response ratio, which is often given as its log."""
        return any("response ratio" in words for words in self._passages("esponse"))

    def _passages(self, *words: str) -> Iterator[str]:
        """Yield the text around each use of these words, in lower case."""
        for word in words:
            for use in re.finditer(word, self._text):
                passage = self._text[max(use.start() - 100, 0) : use.start() + 60]
                yield " ".join(passage.lower().split())
