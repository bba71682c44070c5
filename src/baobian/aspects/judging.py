"""Score the passages that judge each aspect, and give their places in the caller's own strings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from baobian.aspects.choice import for_one_text
from baobian.aspects.lexicon import Mention, Role, prepare
from baobian.aspects.passages import find_passages
from baobian.aspects.sets import AspectSet
from baobian.prediction import Prediction
from baobian.text.aligned import AlignedText
from baobian.text.intake import reason_to_skip

Predictor = Callable[[list[str]], Sequence[Prediction]]


@dataclass(frozen=True, slots=True)
class Aspect:
    """What a text says of one thing, in one place.

    Attributes:
        aspect: Its key, such as `price`.
        start: With `end`, the words of the caller's string that judge it.
        prediction: What the model says of those words.
        term_start: With `term_end`, the word among them that brought it up.
    """

    aspect: str
    start: int
    end: int
    prediction: Prediction
    term_start: int
    term_end: int


class Place(NamedTuple):
    """An aspect before it is scored."""

    aspect: str
    start: int
    end: int
    term_start: int
    term_end: int


def find_aspects(texts: Sequence[str], aspect_set: AspectSet | None, predict_many: Predictor) -> list[list[Aspect]]:
    """Each text's aspects, in reading order. A text that is not scored has none. With no set, each gets its own."""
    places = {text: locate(text, aspect_set) for text in dict.fromkeys(texts)}
    return judge(texts, [places[text] for text in texts], predict_many)


def locate(text: str, aspect_set: AspectSet | None) -> list[Place]:
    if reason_to_skip(text):
        return []
    aligned = prepare(text)
    mentions = (aspect_set or for_one_text(aligned.text)).lexicon.find(aligned.text)
    return place(aligned, [each for each in mentions if each.role is not Role.SIGN])


def place(aligned: AlignedText, mentions: Sequence[Mention]) -> list[Place]:
    """Where the mentions and their passages stand in the source. Passages on one aspect never overlap."""
    found: list[Place] = []
    latest: dict[str, int] = {}
    for mention, (start, end) in find_passages(aligned.text, mentions) if mentions else ():
        index = latest.get(mention.aspect)
        if index is not None and start < (earlier := found[index]).end:
            found[index] = earlier._replace(start=min(start, earlier.start), end=max(end, earlier.end))
        else:
            latest[mention.aspect] = len(found)
            found.append(Place(mention.aspect, start, end, mention.start, mention.end))
    if not found:
        return []
    spans = aligned.to_source(span for each in found for span in (each[1:3], each[3:5]))
    return [Place(each.aspect, *words, *term) for each, words, term in zip(found, spans[::2], spans[1::2], strict=True)]


def judge(texts: Sequence[str], places: Sequence[Sequence[Place]], predict_many: Predictor) -> list[list[Aspect]]:
    pairs = list(zip(texts, places, strict=True))
    passages = list(dict.fromkeys(text[each.start : each.end] for text, own in pairs for each in own))
    predictions = dict(zip(passages, predict_many(passages), strict=True))
    return [
        [
            Aspect(aspect, start, end, prediction, *term)
            for aspect, start, end, *term in own
            if (prediction := predictions[text[start:end]]).label is not None
        ]
        for text, own in pairs
    ]


def verdicts(aspects: Iterable[Aspect]) -> dict[str, Aspect]:
    """One for each key: the strongest opinion on the side that the text's passages lean to, taken together."""
    by_key: dict[str, list[Aspect]] = {}
    for each in aspects:
        by_key.setdefault(each.aspect, []).append(each)
    return {key: _strongest(own) for key, own in by_key.items()}


def _strongest(aspects: Sequence[Aspect]) -> Aspect:
    side = 1 if sum(each.prediction.score or 0 for each in aspects) > 0 else -1
    return max(aspects, key=lambda each: (side * (each.prediction.score or 0), each.prediction.confidence or 0))
