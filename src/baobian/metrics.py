"""How well probabilities agree with known labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

CALIBRATION_BINS = 15

Probabilities = NDArray[np.floating[Any]]  # (rows, labels)
Targets = NDArray[np.integer[Any]]  # (rows,), indices of labels


@dataclass(frozen=True, slots=True)
class ClassScores:
    """The figures of one label. A ratio of nothing to nothing is 0."""

    precision: float
    recall: float
    f1: float
    rows: int


@dataclass(frozen=True, slots=True)
class Scores:
    """Figures as fractions, in plain Python types.

    Attributes:
        macro_f1: The mean over the labels that the targets hold; likewise `macro_recall`.
        ece: Expected calibration error of the top label, in 15 bins of equal width.
        classes: One entry a label, in the labels' order.
        confusion: `confusion[true][predicted]` counts rows.
    """

    rows: int
    accuracy: float
    macro_f1: float
    macro_recall: float
    ece: float
    classes: tuple[ClassScores, ...]
    confusion: tuple[tuple[int, ...], ...]


def headline(scores: Scores) -> dict[str, float]:
    """The figures that a model's card keeps."""
    return {name: round(getattr(scores, name), 6) for name in ("rows", "accuracy", "macro_f1", "macro_recall", "ece")}


def measure(probabilities: Probabilities, targets: Targets) -> Scores:
    """Score the most probable label of each row against its target."""
    rows, n_labels = probabilities.shape
    if rows == 0 or targets.shape != (rows,):
        raise ValueError(f"Expected one target for each of one or more rows, got {targets.shape} for {rows}")
    predicted = probabilities.argmax(axis=1)
    confusion = np.zeros((n_labels, n_labels), dtype=np.int64)
    np.add.at(confusion, (targets, predicted), 1)

    right, actual, claimed = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    precision = right / np.maximum(claimed, 1)
    recall = right / np.maximum(actual, 1)
    f1 = 2 * right / np.maximum(actual + claimed, 1)
    return Scores(
        rows=rows,
        accuracy=float(right.sum() / rows),
        macro_f1=float(f1[actual > 0].mean()),
        macro_recall=float(recall[actual > 0].mean()),
        ece=_calibration_error(probabilities.max(axis=1), predicted == targets),
        classes=tuple(map(ClassScores, precision.tolist(), recall.tolist(), f1.tolist(), actual.tolist())),
        confusion=tuple(map(tuple, confusion.tolist())),
    )


def among_present(probabilities: Probabilities, targets: Targets) -> Probabilities:
    """Renormalise over the labels that the targets hold. The others keep their columns, at zero."""
    present = np.bincount(targets, minlength=probabilities.shape[1]) > 0
    # The floor splits a row evenly when all of its mass was on absent labels.
    kept = np.maximum(probabilities.astype(np.float64), np.finfo(np.float64).tiny) * present
    renormalised: Probabilities = kept / kept.sum(axis=1, keepdims=True)
    return renormalised


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust a family of p-values for multiple comparisons, after Holm (1979)."""
    values = np.asarray(p_values, dtype=np.float64)
    order = values.argsort()
    adjusted = np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1))
    return [float(min(value, 1)) for value in adjusted[order.argsort()]]


def _calibration_error(confidence: Probabilities, correct: NDArray[np.bool_]) -> float:
    bins = np.ceil(confidence * CALIBRATION_BINS).astype(np.intp).clip(1, CALIBRATION_BINS)
    gaps = np.bincount(bins, weights=confidence - correct)
    return float(np.abs(gaps).sum() / len(confidence))
