"""Fit a linear probe to a few answers, with NumPy alone, and say by cross-validation what it gained."""

from dataclasses import dataclass

import numpy as np

from baobian.metrics import Scores, Targets, measure
from baobian.model.probe import Probe, Vectors
from baobian.model.runtime import Matrix, softmax
from baobian.tables.labels import LabelSet

MIN_ANSWERS = 20  # distinct texts; with fewer, cross-validation says nothing
N_FOLDS = 5
VOLUNTEERED = -1  # in place of a fold

# The standard deviations of the prior, in logits: on each label's bias, on what the present logits are multiplied by,
# and on the correction that the features make. Cross-validation chooses the last.
_BIAS_SCALE, _LOGIT_SCALE, _FEATURE_SCALES = 1.0, 0.3, (1.0, 2.0, 4.0, 8.0, 16.0)
_MAX_COMPONENTS = 128
_MAX_SAMPLE = 2000  # of the unanswered rows
_MAX_VOLUNTEERED = 0.1  # their weight together, as a share of that of the other answers
_MIN_EVIDENCE = 2.0  # in log likelihood, for a looser prior; less is often luck
_STEPS = 50


@dataclass(frozen=True, slots=True)
class Fit:
    """A probe, with the answers' scores before it and, cross-validated, with it.

    Attributes:
        priors: The label shares that its probabilities assume: their mean over every row, answered or not. The
            answers' own shares would not do, since doubtful texts are asked about most.
    """

    probe: Probe
    priors: tuple[float, ...]
    before: Scores
    after: Scores

    @property
    def gained(self) -> bool:
        return self.after.accuracy > self.before.accuracy


def fit_probe(
    start: Probe,
    vectors: Vectors,
    targets: Targets,
    folds: Targets,
    *,
    present: Matrix | None = None,
    unanswered: Vectors | None = None,
) -> Fit:
    """Learn a correction to the logits of `start`, by logistic regression with a prior that there is none.

    Args:
        folds: Each answer's fold, which copies of a text must share. An answer that nobody asked for is `VOLUNTEERED`.
            Those are mostly mistakes, and would teach that the model is always wrong: they weigh little, and are
            left out of the scores.
        present: The probabilities to beat, if they are not those of `start`.
        unanswered: Other rows of the same kind, which show how the vectors vary and how common each label is.
    """
    unanswered = vectors[:0] if unanswered is None else unanswered
    sample = np.concatenate([vectors, unanswered[:: len(unanswered) // _MAX_SAMPLE + 1]], dtype=np.float64)
    mean = sample.mean(axis=0)
    components, of_logits = _components(sample - mean), _logit_directions(start, start.logits(sample))
    offsets, wanted, asked = start.logits(vectors), np.eye(len(start.bias))[targets], folds != VOLUNTEERED
    weights = np.where(asked, 1, min(1, _MAX_VOLUNTEERED * asked.sum() / max(1, (~asked).sum())))

    def basis(scale: float) -> Matrix:
        return np.hstack([scale * components, _LOGIT_SCALE * of_logits])

    def inputs(scale: float) -> Matrix:
        return np.hstack([(vectors - mean) @ basis(scale), np.full((len(vectors), 1), _BIAS_SCALE)])

    def held_out(scale: float) -> Matrix:
        logits, own = offsets.copy(), inputs(scale)
        for fold in range(folds.max() + 1):
            kept = folds != fold
            logits[~kept] += own[~kept] @ _regress(own[kept], offsets[kept], wanted[kept], weights[kept])
        return softmax(logits[asked])

    scale, validated = _FEATURE_SCALES[0], held_out(_FEATURE_SCALES[0])
    for looser in _FEATURE_SCALES[1:]:
        trial = held_out(looser)
        if _log_likelihood(trial, targets[asked]) < _log_likelihood(validated, targets[asked]) + _MIN_EVIDENCE:
            break
        scale, validated = looser, trial
    fitted = _regress(inputs(scale), offsets, wanted, weights)
    correction = basis(scale) @ fitted[:-1]
    probe = Probe.of(start.weights + correction, start.bias + _BIAS_SCALE * fitted[-1] - mean @ correction)
    present = softmax(offsets) if present is None else present
    priors = probe.probabilities(np.concatenate([vectors, unanswered])).mean(axis=0)
    return Fit(
        probe,
        tuple(priors.round(6).tolist()),
        measure(present[asked], targets[asked]),
        measure(validated, targets[asked]),
    )


def label_weights(old: LabelSet, new: LabelSet) -> Matrix:
    """(old, new): each new label interpolated at its polarity or, where labels have no order, matched by name."""
    if new.polarities and old.polarities:
        return np.array([np.interp(new.polarities, old.polarities, one) for one in np.eye(len(old.names))])
    return np.array([np.array(new.names) == name for name in old.names], np.float64)


def _log_likelihood(probabilities: Matrix, targets: Targets) -> float:
    return float(np.log(probabilities[np.arange(len(targets)), targets] + 1e-12).sum())


def _components(centred: Matrix) -> Matrix:
    """The principal axes, half whitened, and scaled so that a row's mean squared length on them is one.

    An encoder that was trained for sentiment spends nearly all its variance on it, which would drown the subject.
    """
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    kept = np.flatnonzero(variances > max(1e-6 * variances[-1], 1e-12))[-_MAX_COMPONENTS:]
    return np.asarray(axes[:, kept] / variances[kept] ** 0.25 / np.sqrt(np.sqrt(variances[kept]).sum()))


def _logit_directions(start: Probe, logits: Matrix) -> Matrix:
    """The weights that give the present logits, less their mean, at about unit variance."""
    weights, spread = np.array(start.weights), (logits - logits.mean(axis=1, keepdims=True)).std()
    return np.asarray((weights - weights.mean(axis=1, keepdims=True)) / max(1.0, spread))


def _regress(inputs: Matrix, offsets: Matrix, wanted: Matrix, weights: Matrix) -> Matrix:
    """Multinomial logistic regression with a standard normal prior.

    Böhning's bound on the Hessian (1992) is inverted once and needs no step size; Nesterov's momentum speeds it up.
    """
    weighted = inputs.T * weights
    inverse = np.linalg.inv(weighted @ inputs / 2 + np.eye(inputs.shape[1]))
    current = previous = np.zeros((inputs.shape[1], wanted.shape[1]))
    for step in range(_STEPS):
        ahead = current + step / (step + 3) * (current - previous)
        gradient = weighted @ (softmax(offsets + inputs @ ahead) - wanted) + ahead
        previous, current = current, ahead - inverse @ gradient
    return current
