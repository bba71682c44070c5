"""Calibrate a model's probabilities."""

import numpy as np
from numpy.typing import NDArray

from baobian.model.runtime import Matrix, softmax
from baobian.training.examples import Indices

_TEMPERATURES = np.geomspace(0.25, 8, 121)
_UNCERTAIN_FRACTION = 0.4


def fit_temperature(logits: Matrix, targets: Indices, weights: NDArray[np.float64] | None = None) -> float:
    """Temperature scaling, after Guo et al., "On Calibration of Modern Neural Networks" (2017).

    Label smoothing of 1 / (rows + 2) keeps a small dev set with no errors from driving the temperature to zero.
    """
    rows, finite = len(targets), np.isfinite(logits)
    smoothing = 1 / (rows + 2)
    expected = (1 - smoothing) * np.eye(logits.shape[1])[targets] + smoothing * finite / finite.sum(
        axis=1, keepdims=True
    )

    def loss(temperature: float) -> float:
        cross_entropy = -np.log(softmax(logits / temperature).clip(min=1e-300))
        return float(np.average((expected * cross_entropy).sum(axis=1), weights=weights))

    return round(float(min(_TEMPERATURES, key=loss)), 3)


def uncertainty_threshold(n_labels: int) -> float:
    """Two fifths of the way from chance to certainty: 0.7 for two labels, 0.6 for three."""
    return round(1 / n_labels + _UNCERTAIN_FRACTION * (1 - 1 / n_labels), 2)
