"""Which words decided a prediction: delete each one, and see what the predicted label loses.

The loss is in log-odds, which go on moving where a probability has stuck at 1. It is measured twice. In its passage,
which for a short text is all of it, a word counts for what it adds to everything else; in its clause alone, it counts
even if other clauses say the same. Both keep its neighbours, so "not" is judged with what it negates.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain

from baobian.explain.layout import Stretch, Word, find_clauses, find_words, join_clauses
from baobian.prediction import Prediction
from baobian.text import aligned

Scorer = Callable[[Sequence[str]], Sequence[Sequence[float]]]  # normalised texts to their labels' probabilities

# Costs are in words read by the model. This many take our slowest model a few seconds on one core.
_BUDGET = 15_000
_TEXT_COST = 16  # of starting on a text, however short
_PASSAGE_WORDS = (64, 48, 32, 24, 16)
_WORD_LENGTH = 6  # a longer word costs as much as several
_MARK = re.compile(r"[^\w\s]")
_CLAUSE_SHARE = 1 / 3  # enough to credit a redundant word; more would blur which word the verdict hangs on
_TINY = 1e-30


@dataclass(frozen=True, slots=True)
class Span:
    """A word of the caller's string, `text == string[start:end]`, and its weight."""

    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """A prediction, and the words behind it.

    Attributes:
        prediction: What `predict` says of the same text.
        spans: The words in order; none if the text was not scored. A weight is in log-odds, and is positive where
            the word supports the predicted label. Of a very long text, only the most telling clauses are weighed.
        attention: For a SAMF model, each channel's attention to the model's own tokens, summing to one.
    """

    prediction: Prediction
    spans: tuple[Span, ...] = ()
    attention: dict[str, tuple[Span, ...]] = field(default_factory=dict, hash=False)


def weigh_words(
    source: str, normalised: aligned.AlignedText, tokens: Sequence[aligned.Offsets], score: Scorer, label: int
) -> tuple[Span, ...]:
    """Each word's support for label number `label`. `tokens` are the offsets of the words in the normalised text."""
    text = normalised.text
    words = find_words(normalised, tokens)

    def log_odds(texts: Iterable[str]) -> dict[str, float]:
        distinct = list(dict.fromkeys(texts))
        rows = score(distinct)
        # With nothing left to read, no label is ahead; a model's answer to an empty text is arbitrary.
        return {
            each: _log_odds(row if each else [1] * len(row), label) for each, row in zip(distinct, rows, strict=True)
        }

    contexts = _choose_contexts(text, words, log_odds)
    trials = [(word, _read(text, each), _read(text, each, word)) for each in contexts for word in each.words]
    odds = log_odds(chain.from_iterable(texts for _, *texts in trials))
    losses = defaultdict(list)
    for word, whole, without in trials:
        losses[word.source].append(odds[whole] - odds[without])
    return tuple(Span(source[start:end], start, end, _mix(losses[start, end])) for start, end in sorted(losses))


def _mix(losses: Sequence[float]) -> float:
    in_clause, in_passage = losses[0], losses[-1]  # one and the same where the clause is all that was read
    return in_passage + _CLAUSE_SHARE * (in_clause - in_passage)


def _choose_contexts(
    text: str, words: Sequence[Word], log_odds: Callable[[Iterable[str]], dict[str, float]]
) -> list[Stretch]:
    """The clauses, then the longest passages that the budget allows, or failing that, the most telling clauses."""
    clauses = find_clauses(text, words)
    for most_words in (*_PASSAGE_WORDS, 0):
        contexts = list(dict.fromkeys([*clauses, *join_clauses(clauses, most_words)]))
        if sum(_cost(text, context) for context in contexts) <= _BUDGET:
            return contexts
    odds = log_odds(_read(text, clause) for clause in clauses)
    ranked = list(_from_both_ends(sorted(clauses, key=lambda clause: -odds[_read(text, clause)])))
    spent = accumulate(_cost(text, clause) for clause in ranked)
    return ranked[: max(1, sum(total <= _BUDGET for total in spent))]


def _from_both_ends(clauses: Sequence[Stretch]) -> Iterator[Stretch]:
    for rank in range(len(clauses)):
        yield clauses[~(rank // 2) if rank % 2 else rank // 2]


def _cost(text: str, context: Stretch) -> float:
    read = _read(text, context)
    length = max(len(context.words) + len(_MARK.findall(read)), len(read) / _WORD_LENGTH)
    return (len(context.words) + 1) * (length + _TEXT_COST)


def _read(text: str, context: Stretch, without: Word | None = None) -> str:
    if without is None:
        return text[context.start : context.end].strip()
    return delete(text[context.start : context.end], without.start - context.start, without.end - context.start)


def delete(text: str, start: int, end: int) -> str:
    """The text as if that word had not been written."""
    before, after = text[:start], text[end:]
    seam = before[-1:] + after[:1]
    if len(seam) == 2 and seam.isascii() and seam.isalnum():  # "good很bad" must not leave "goodbad"
        before += " "
    return " ".join((before + after).split())


def _log_odds(probabilities: Sequence[float], label: int) -> float:
    others = sum(share for index, share in enumerate(probabilities) if index != label)  # 1 - p would round to 0
    return math.log(probabilities[label] + _TINY) - math.log(others + _TINY)
