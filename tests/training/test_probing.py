"""Fitting a probe, and the queue, on made-up vectors."""

import numpy as np
import pytest

from baobian.model.probe import Probe
from baobian.training import probing
from baobian.training.probing import fit_probe
from baobian.training.queue import rank_by_doubt

WIDTH = 3 + 20
START = Probe.identity(WIDTH, 3)


def world(rows, *, blind):
    """The model is well calibrated, but if `blind` it misses that a high first feature makes a text neutral."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(rows, WIDTH - 3))
    logits = 4 * features[:, 1:4]
    targets = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return np.hstack([logits, features]), np.where(blind & (features[:, 0] > 0.3), 1, targets)


def taught(vectors, targets, asked, volunteered=()):
    """The fit, and what it gains on the other rows."""
    answered = [*asked, *volunteered]
    folds = np.array([*np.arange(len(asked)) % 5, *[probing.VOLUNTEERED] * len(volunteered)])
    others = np.setdiff1d(np.arange(len(targets)), answered)
    fit = fit_probe(START, vectors[answered], targets[answered], folds, unanswered=vectors[others])
    before, after = ((each.logits(vectors).argmax(axis=1) == targets)[others].mean() for each in (START, fit.probe))
    return fit, after - before


def test_a_blind_spot_is_learnt_from_the_queue():
    vectors, targets = world(2000, blind=True)
    fit, gain = taught(vectors, targets, rank_by_doubt(START.probabilities(vectors))[:200])
    assert fit.gained
    assert gain > 0.05
    assert fit.priors == pytest.approx(np.bincount(targets) / len(targets), abs=0.1)


def test_volunteered_mistakes_neither_wreck_a_good_model_nor_count_in_the_scores():
    vectors, targets = world(2000, blind=False)
    mistakes = np.flatnonzero(vectors[:, :3].argmax(axis=1) != targets)
    fit, gain = taught(vectors, targets, np.arange(40), mistakes[-200:])
    assert fit.after.rows == fit.before.rows == 40
    assert gain > -0.05


def test_answers_that_all_agree_with_the_model_gain_nothing():
    vectors, _ = world(100, blind=False)
    assert not taught(vectors, vectors[:, :3].argmax(axis=1), np.arange(40))[0].gained


def test_cross_validation_is_not_fooled_by_noise():
    rng = np.random.default_rng(0)
    vectors, targets = rng.normal(size=(60, 100)), rng.integers(2, size=60)
    fit = fit_probe(Probe.of(np.zeros((100, 2)), np.zeros(2)), vectors, targets, np.arange(60) % 5)
    assert fit.after.accuracy < 0.65


def test_equal_vectors_teach_only_a_bias():
    fit = fit_probe(START, np.ones((30, WIDTH)), np.full(30, 2), np.arange(30) % 5)
    assert fit.probe.weights == START.weights
    assert np.argmax(fit.probe.bias) == 2


def test_the_solver_agrees_with_scikit_learn():
    from sklearn.linear_model import LogisticRegression

    vectors, targets = world(200, blind=True)
    inputs = vectors[:, 3:] / 2
    ours = probing._regress(inputs, np.zeros((200, 3)), np.eye(3)[targets], np.ones(200))
    assert pytest.approx(LogisticRegression(fit_intercept=False).fit(inputs, targets).coef_, abs=0.01) == ours.T


def test_the_queue_favours_doubt_and_suspects_and_keeps_its_order_as_rows_are_added():
    probabilities = np.tile([[0.98, 0.01, 0.01], [0.5, 0.45, 0.05], [0.01, 0.01, 0.98]], (300, 1))
    ranked = rank_by_doubt(probabilities, suspect=np.arange(900) % 3 == 2)
    sure, doubtful, suspect = np.bincount(ranked[:200] % 3)
    assert 0 < sure < min(doubtful, suspect) / 5
    ranked = rank_by_doubt(probabilities)
    assert ranked[ranked < 600].tolist() == rank_by_doubt(probabilities[:600]).tolist()
