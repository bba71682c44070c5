"""One text of a request: what it will cost, and its answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from baobian.analyzer import Analyzer
from baobian.aspects import Aspect, AspectSet
from baobian.explain.weights import Span
from baobian.opinions.opinion import Opinion
from baobian.prediction import Prediction

_TEXT_COST = 40  # of starting on a text, however short
_ENCODER_COST, _EXPLAIN_COST = 4, 30  # as multiples of a plain verdict's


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
    def cost(self) -> int:
        """Roughly, in ASCII characters read. A Chinese character takes about three times as long, and three bytes."""
        size = len(self.text.encode(errors="replace"))
        passes = self.aspects + self.opinions + self.emotion
        return (_TEXT_COST + size) * (1 + _ENCODER_COST * passes + _EXPLAIN_COST * self.explain)


@dataclass(slots=True)
class Answer:
    prediction: Prediction
    aspects: Sequence[Aspect] | None = None
    spans: Sequence[Span] | None = None
    opinions: Sequence[Opinion] | None = None
    emotion: Prediction | None = None


def answer_all(analyzer: Analyzer, tasks: Sequence[Task]) -> list[Answer]:
    answers = [Answer(prediction) for prediction in analyzer.predict_many(task.text for task in tasks)]
    by_set = defaultdict(list)
    for task, answer in zip(tasks, answers, strict=True):
        if task.explain:
            answer.spans = analyzer.explain(task.text).spans
        if task.aspects:
            by_set[id(task.aspect_set)].append((task, answer))
    for pairs in by_set.values():
        found = analyzer.aspects_many([task.text for task, _ in pairs], pairs[0][0].aspect_set)
        for (_, answer), aspects in zip(pairs, found, strict=True):
            answer.aspects = aspects
    for name in ("opinions", "emotion"):
        if asked := [index for index, task in enumerate(tasks) if getattr(task, name)]:
            found = getattr(analyzer, f"{name}_many")([tasks[index].text for index in asked])
            for index, own in zip(asked, found, strict=True):
                setattr(answers[index], name, own)
    return answers
