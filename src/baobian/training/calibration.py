"""Calibrate a model's probabilities."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from baobian.metrics import Targets
from baobian.model.runtime import Matrix, softmax

_TEMPERATURES = np.geomspace(0.25, 8, 121)
_UNCERTAIN_FRACTION = 0.4
_PRIOR_STEPS = 200
_PRIOR_PENALTY = 4  # on the squared log ratio of each prior to its label's share


def fit_temperature(logits: Matrix, targets: Targets, weights: NDArray[np.float64] | None = None) -> float:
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


def fit_priors(dev_sets: Sequence[tuple[Matrix, Targets]]) -> tuple[float, ...]:
    """The label shares that a model's probabilities assume, from those probabilities and the targets of some dev sets.

    Bayes' rule moves a probability from these shares to a set's own, and the fit is the one that then predicts each
    set's labels best. It is the bias of Alexandari et al., "Maximum Likelihood with Bias-Corrected Calibration" (2020).
    A set may lack some labels. Where the rows say little, the priors stay near the sets' shares.
    """
    counts = [np.bincount(targets, minlength=probabilities.shape[1]) for probabilities, targets in dev_sets]
    weighted = np.concatenate([each.clip(min=1e-12) * own for (each, _), own in zip(dev_sets, counts, strict=True)])
    total = np.sum(counts, axis=0)
    start = log_priors = np.log(total + 1)
    for _ in range(_PRIOR_STEPS):  # damped Newton steps, on the Hessian's diagonal
        posterior = weighted / np.exp(log_priors)
        posterior /= posterior.sum(axis=1, keepdims=True)
        gradient = posterior.sum(axis=0) - total - _PRIOR_PENALTY * (log_priors - start)
        curvature = (posterior * (1 - posterior)).sum(axis=0) + _PRIOR_PENALTY
        log_priors = log_priors + (gradient / curvature / 2).clip(-0.5, 0.5)
    return tuple(round(float(share), 6) for share in np.exp(log_priors) / np.exp(log_priors).sum())


def uncertainty_threshold(n_labels: int) -> float:
    """Two fifths of the way from chance to certainty: 0.7 for two labels, 0.6 for three."""
    return round(1 / n_labels + _UNCERTAIN_FRACTION * (1 - 1 / n_labels), 2)
