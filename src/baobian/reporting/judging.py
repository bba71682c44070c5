"""Give each entry its verdict, and what it says of each aspect."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from baobian.analyzer import Analyzer
from baobian.aspects import Aspect, AspectSet, find_aspects, verdicts
from baobian.prediction import Prediction
from baobian.reporting.entry import Entry, Labels, Mention, Side

_BATCH_ROWS = 4096


def judge(
    entries: Sequence[Entry], analyzer: Analyzer, labels: Labels, aspect_set: AspectSet, advance: Callable[[int], None]
) -> None:
    """`advance` hears of each batch's size."""
    for first in range(0, len(entries), _BATCH_ROWS):
        batch = entries[first : first + _BATCH_ROWS]
        texts = [entry.text for entry in batch]
        predictions = analyzer.predict_many(texts)
        aspects = _judge_aspects(texts, predictions, analyzer, aspect_set)
        for entry, prediction, own in zip(batch, predictions, aspects, strict=True):
            if "left_out" not in entry.flags:
                _record(entry, prediction, own, labels)
        advance(len(batch))


def _judge_aspects(
    texts: Sequence[str], wholes: Sequence[Prediction], analyzer: Analyzer, aspect_set: AspectSet
) -> list[list[Aspect]]:
    """A quick verdict stands if it is sure and agrees with its review's. Any other gets the model's full care."""
    hasty = analyzer._hasty()
    found = find_aspects(texts, aspect_set, hasty.predict_many)
    if hasty is analyzer:
        return found
    doubts = [
        (own, place, text[aspect.start : aspect.end])
        for text, whole, own in zip(texts, wholes, found, strict=True)
        for place, aspect in enumerate(own)
        if aspect.prediction.label != whole.label or "uncertain" in aspect.prediction.flags
    ]
    for (own, place, _), prediction in zip(doubts, analyzer.predict_many(doubt[2] for doubt in doubts), strict=True):
        own[place] = replace(own[place], prediction=prediction)
    return found


def _record(entry: Entry, prediction: Prediction, aspects: Sequence[Aspect], labels: Labels) -> None:
    if not entry.corrected:
        entry.label, entry.flags = prediction.label, (*prediction.flags, *entry.flags)
    if entry.label is None:
        return
    entry.side = labels.sides[entry.label]
    entry.confidence = 1.0 if entry.corrected else prediction.confidence or 0.0
    overturned = prediction.label if prediction.label != entry.label else None
    entry.mentions = tuple(
        Mention(
            key,
            _side(aspect.prediction, entry, overturned, labels),
            aspect.start,
            aspect.end,
            entry.text[aspect.term_start : aspect.term_end],
            aspect.prediction.confidence or 0.0,
        )
        for key, aspect in verdicts(aspects).items()
    )


def _side(passage: Prediction, entry: Entry, overturned: str | None, labels: Labels) -> Side:
    """A passage can go against its review, as "but it came late" does, if the model is sure of it."""
    if passage.label is None or passage.label == overturned:  # the very misreading that the analyst corrected
        return entry.side
    side = labels.sides[passage.label]
    return side if side is entry.side or "uncertain" not in passage.flags else Side.NEITHER
