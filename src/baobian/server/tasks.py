"""One text of a request: what it will cost, and its answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from baobian.analyzer import Analyzer
from baobian.aspects import Aspect, AspectSet, find_aspects
from baobian.explain.weights import Span
from baobian.opinions.opinion import Opinion
from baobian.opinions.reader import Reading
from baobian.prediction import Prediction

_TEXT_COST = 40  # of starting on a text, however short
_ENCODER_COST, _EXPLAIN_COST = 4, 30  # as multiples of a plain verdict's
_UNREAD = Reading()


@dataclass(frozen=True, slots=True)
class Task:
    """With `aspects` and no `aspect_set`, the text gets the built-in set that fits it."""

    text: str
    aspects: bool = False
    aspect_set: AspectSet | None = None
    explain: bool = False
    opinions: bool = False
    emotion: bool = False

    @property
    def needs_encoder(self) -> bool:
        return self.aspects or self.opinions or self.emotion

    @property
    def cost(self) -> int:
        """Roughly, in ASCII characters read. A Chinese character takes about three times as long, and three bytes."""
        size = len(self.text.encode(errors="replace"))
        return (_TEXT_COST + size) * (1 + _ENCODER_COST * self.needs_encoder + _EXPLAIN_COST * self.explain)


@dataclass(slots=True)
class Answer:
    prediction: Prediction
    aspects: Sequence[Aspect] | None = None
    spans: Sequence[Span] | None = None
    opinions: Sequence[Opinion] | None = None
    emotion: Prediction | None = None


def answer_all(analyzer: Analyzer, tasks: Sequence[Task]) -> list[Answer]:
    read = analyzer.read_many(task.text for task in tasks if task.needs_encoder)
    plain = ((each, _UNREAD) for each in analyzer.predict_many(task.text for task in tasks if not task.needs_encoder))
    return [_answer(analyzer, task, *next(read if task.needs_encoder else plain)) for task in tasks]


def _answer(analyzer: Analyzer, task: Task, prediction: Prediction, reading: Reading) -> Answer:
    return Answer(
        prediction,
        find_aspects(task.text, reading, task.aspect_set, analyzer.reader) if task.aspects else None,
        analyzer.explain(task.text).spans if task.explain else None,
        reading.opinions if task.opinions else None,
        analyzer.reader.emotion(reading) if task.emotion else None,
    )
