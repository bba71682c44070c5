"""Match scikit-learn's classes to a model's labels.

Its ensembles replace labels by 0, 1, 2 in sorted order, which makes 好评 0 and "positive" 1. So such codes are matched
by what a model says of their texts.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from baobian.analyzer import Analyzer
from baobian.errors import BaobianError
from baobian.formatting import listed
from baobian.tables.labels import LabelSet, read_labels

Indices = NDArray[np.int64]

_MAX_SAMPLE = 200  # texts of each class
_MIN_GAIN = 0.15  # in the mean probability of a class's label


@dataclass(frozen=True)
class Classes:
    """The sorted classes of `y`, and each row's index among them."""

    values: NDArray[Any]
    targets: Indices

    @property
    def names(self) -> list[str]:
        return [str(value) for value in self.values]

    @property
    def may_be_codes(self) -> bool:
        """Whether they count from 0. A bootstrap sample of three codes can lack one."""
        return self.values.dtype.kind in "biuf" and set(self.values.tolist()) <= set(range(max(3, len(self.values))))


def match_to_model(classes: Classes, texts: Sequence[str], analyzer: Analyzer) -> Indices:
    """Each class's index among a model's labels."""
    try:
        by_name = _read(classes, LabelSet(analyzer.labels, analyzer.polarities))[1]
    except BaobianError:
        if (by_evidence := _match_by_evidence(classes, texts, analyzer, None)) is None:
            raise
        return by_evidence
    by_evidence = _match_by_evidence(classes, texts, analyzer, by_name)
    return by_name if by_evidence is None else by_evidence


def labels_to_train(classes: Classes, texts: Sequence[str]) -> tuple[LabelSet, Indices]:
    """A new model's labels, and each class's index among them."""
    labels, indices = _read(classes, None)
    if len(labels.names) < 2:
        raise BaobianError(f"y has one class, {listed(labels.names)}.\nGive rows of two or more.")
    if not classes.may_be_codes:
        return labels, indices
    probe = Analyzer.load("fast")
    assert probe.polarities
    usual = np.array([0, len(probe.labels) - 1]) if labels.polarities else None  # 0 is negative, and 1 positive
    if (matches := _match_by_evidence(classes, texts, probe, usual)) is None:
        return labels, indices
    order = matches.argsort()
    names, polarities = zip(*((classes.names[i], probe.polarities[matches[i]]) for i in order), strict=True)
    return LabelSet(names, polarities), order.argsort()


def _read(classes: Classes, known: LabelSet | None) -> tuple[LabelSet, Indices]:
    """Match by spelling, as for a file's labels."""
    names = classes.names
    try:
        reading = read_labels(Counter(names[target] for target in classes.targets), known=known)
    except BaobianError:  # its cure is a parameter that the classifier lacks
        if known is None:
            raise
        raise BaobianError(
            f"y has labels that the model lacks: {listed(names)} against {listed(known.names)}.\n"
            "Rename them in y, or train the model on them with train=True."
        ) from None
    indices = [reading.targets[name] for name in names]
    if clashing := [name for name, i in zip(names, indices, strict=True) if i is None or indices.count(i) > 1]:
        raise BaobianError(
            f"The classes {listed(clashing)} have no label to themselves among {listed(reading.labels.names)}.\n"
            "Merge them in y, or drop their rows."
        )
    return reading.labels, np.array(indices, np.int64)


def _match_by_evidence(
    classes: Classes, texts: Sequence[str], analyzer: Analyzer, usual: Indices | None
) -> Indices | None:
    """The label that the model favours for each code's texts, if that fits clearly better than `usual` or chance."""
    if not classes.may_be_codes or len(classes.values) > len(analyzer.labels):
        return None
    samples = []
    for target in range(len(classes.values)):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(classes.targets == target))[:_MAX_SAMPLE]
        predictions = analyzer.predict_many(texts[row] for row in rows)
        samples.append([list(each.probabilities.values()) for each in predictions if each.label is not None])
    if not all(samples):
        return None
    means = np.array([np.mean(sample, axis=0) for sample in samples])  # (classes, labels)
    lift = means - means.mean(axis=0)
    each_class, best = linear_sum_assignment(lift, maximize=True)
    gain = lift[each_class, best].mean() - (0 if usual is None else lift[each_class, usual].mean())
    max_standard_error = np.sqrt(sum(1 / len(sample) for sample in samples)) / len(samples)
    return np.asarray(best, np.int64) if gain > max(_MIN_GAIN, max_standard_error) else None
