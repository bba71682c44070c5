"""How people put it: the few words around an aspect's term that many reviews share, such as 送得太慢."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from baobian.text.normalise import fold
from baobian.text.segment import Segmenter

_SHOWN = 4
_TRIED = 40
_PROPOSERS = 1000
_MAX_WORDS = 5
_LONGEST_PASSAGE = 400
_SEGMENTER = Segmenter()

# Words that promise more, so that a phrase can't end on them, and words that it can't start with.
_DANGLING = re.compile(
    "[的得地是也都还就很太挺超不没有又更最和与跟在给让把被我你他这那个一比对真说]+|非常|特别|比较|有点|实在|而且|但是|感觉|十分|相当"
    "|the|an?|is|was|are|were|be|been|'s|n't|not|no|and|or|but|of|to|for|with|in|on|at|by|as|that|it|i|we|they|my|our"
    "|their|very|so|too|really|pretty|quite|always|also|just|ha(?:s|d|ve)"
)
_LEADING = re.compile(
    "[的得地了是也都还就又和与跟我个]+|而且|但是"
    "|the|an?|is|was|are|were|be|'[a-z]+|n't|and|or|but|of|to|for|with|in|on|at|as|that|it|i|we|they|my|our|their|have"
)
_NEGATED = re.compile(r"[不没无][^\W不没无]{0,3}$|(?:\b(?:not|no|never)|n't)(?: \w+){0,2} $")


@dataclass(frozen=True, slots=True)
class Phrase:
    """`count` is how many of the topic's reviews say it."""

    text: str
    count: int


def typical_phrases(passages: Sequence[tuple[str, str]], are_apt: Callable[[list[str]], list[bool]]) -> list[Phrase]:
    """Each passage comes with its term. `are_apt` says which phrases pass the same verdict on their own."""
    folded = [(fold(passage[:_LONGEST_PASSAGE]).lower(), term) for passage, term in passages]
    proposers = random.Random(0).sample(folded, min(_PROPOSERS, len(folded)))
    proposed = Counter(phrase for passage, term in proposers for phrase in _around(passage, fold(term).lower()))
    # A longer phrase says more, so it may be rarer.
    ranked = sorted(proposed.items(), key=lambda item: -(item[1] - 1) * item[0][1])
    tried = list(dict.fromkeys(text for (text, _), count in ranked if count > 1))[:_TRIED]
    chosen: list[str] = []
    for text, is_apt in zip(tried, are_apt(tried), strict=True):
        if is_apt and not any(text in other or other in text for other in chosen):
            chosen.append(text)
    phrases = [Phrase(text, sum(says(passage, text) for passage, _ in folded)) for text in chosen[:_SHOWN]]
    return sorted(phrases, key=lambda phrase: -phrase.count)


def says(passage: str, phrase: str) -> bool:
    """A passage with "inexpensive" does not say "expensive"."""
    start = "(?<![a-z])" if phrase[0].isascii() else ""
    return phrase in passage and re.search(start + re.escape(phrase), passage) is not None


def _around(passage: str, term: str) -> Iterator[tuple[str, int]]:
    """Each run of words that holds the term and crosses no punctuation, with its length."""
    if not term.strip() or (at := passage.find(term)) < 0:
        return
    spans = _SEGMENTER.spans(passage)
    words = [passage[start:end] for start, end in spans]
    inside = [place for place, (start, end) in enumerate(spans) if start < at + len(term) and end > at]
    for first in range(max(0, inside[-1] + 1 - _MAX_WORDS), inside[0] + 1):
        if _NEGATED.search(passage, 0, spans[first][0]):  # "good service" would misquote "not very good service"
            continue
        for last in range(inside[-1], min(len(words), first + _MAX_WORDS)):
            whole = all(word[-1].isalnum() for word in words[first : last + 1])
            if whole and not _LEADING.fullmatch(words[first]) and not _DANGLING.fullmatch(words[last]):
                yield passage[spans[first][0] : spans[last][1]], last + 1 - first
