"""What a model says about one text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import mul


@dataclass(frozen=True, slots=True)
class Prediction:
    """A verdict, or with `label` None, the flag that says why there is none.

    Attributes:
        label: The most probable label.
        confidence: That label's calibrated probability.
        score: The expected polarity, from -1 to 1; None where the labels have no order.
        probabilities: Each label's probability, in the model's order.
        flags: Why there is no verdict (`empty`, `placeholder`, `too_long`, `damaged` or `unsupported_language`),
            or `uncertain`. A model that lists no languages gives `unsupported_language` beside a verdict.
    """

    label: str | None = None
    confidence: float | None = None
    score: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict, hash=False)
    flags: tuple[str, ...] = ()


def to_prediction(
    probabilities: list[float], labels: Sequence[str], polarities: Sequence[float] | None, uncertain_below: float
) -> Prediction:
    confidence = max(probabilities)
    return Prediction(
        labels[probabilities.index(confidence)],
        confidence,
        None if polarities is None else sum(map(mul, probabilities, polarities)),
        dict(zip(labels, probabilities, strict=True)),
        ("uncertain",) if confidence < uncertain_below else (),
    )
