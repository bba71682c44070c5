import numpy as np
import pytest
import torch

from baobian import BaobianError
from baobian.training import loop
from baobian.training.calibration import fit_priors, fit_temperature
from baobian.training.config import TrainConfig, set_up
from baobian.training.examples import Examples, head_and_tail
from baobian.training.train import encode
from tests.toy_data import QUICK, SMALL, reviews


def train(seed=0, checkpoint=None, change=lambda examples: examples, change_dev=lambda examples: examples, **settings):
    settings = QUICK | SMALL["reformer"] | {"word2vec": "none", "epochs": 2} | settings
    setup = set_up(TrainConfig("reformer", settings=settings, seed=seed), reviews())
    examples = encode(reviews(), setup.tokeniser)
    checks = loop.fit(
        setup.model, setup.recipe, change(examples), change_dev(examples), seed=seed, checkpoint=checkpoint
    )
    return torch.nn.utils.parameters_to_vector(setup.model.parameters()), checks


@pytest.mark.slow
def test_one_seed_gives_one_model_and_another_gives_another():
    first, again, other = (train(word2vec="cbow", seed=seed)[0] for seed in (1, 1, 2))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


@pytest.mark.slow
@pytest.mark.parametrize("killed_at", [4, 8])
def test_a_resumed_run_ends_as_one_that_was_never_stopped(tmp_path, monkeypatch, killed_at):
    whole, checks = train()
    step, taken = loop._Run._step, []

    def step_until_killed(run, rows):
        taken.append(run.state.history.step)
        if len(taken) == killed_at + 1:
            raise KeyboardInterrupt
        step(run, rows)

    monkeypatch.setattr(loop._Run, "_step", step_until_killed)
    with pytest.raises(KeyboardInterrupt):
        train(checkpoint=tmp_path / "run")
    resumed, resumed_checks = train(checkpoint=tmp_path / "run")
    assert taken[killed_at + 1] == killed_at // 3 * 3  # the last check's step
    assert torch.equal(resumed, whole)
    assert [check.loss for check in resumed_checks] == [check.loss for check in checks]


def test_another_runs_checkpoint_is_refused(tmp_path):
    train(checkpoint=tmp_path / "run")
    with pytest.raises(BaobianError, match="other data, settings or seed"):
        train(learning_rate=0.02, checkpoint=tmp_path / "run")
    (tmp_path / "run").write_bytes(b"half a file")
    with pytest.raises(BaobianError, match="can't be read"):
        train(checkpoint=tmp_path / "run")


@pytest.mark.slow
def test_it_stops_early_and_keeps_the_best_weights(monkeypatch):
    snapshots, check = [], loop._Run._evaluate

    def check_and_keep(run):
        check(run)
        snapshots.append(torch.nn.utils.parameters_to_vector(run.model.parameters()))

    monkeypatch.setattr(loop._Run, "_evaluate", check_and_keep)
    # Dev labels are the opposite of the training labels, so learning makes things worse.
    weights, checks = train(epochs=30, patience=2, change_dev=lambda e: Examples(e.ids, 1 - e.targets, e.offsets))
    assert len(checks) < 60
    assert torch.equal(weights, snapshots[-3])


def test_a_loss_that_is_not_a_number_stops_the_run():
    with pytest.raises(BaobianError, match="diverged"):
        train(change=lambda e: Examples(e.ids, e.targets, e.offsets * np.nan))


def test_an_epoch_holds_every_text_once():
    examples = Examples.labelled([np.zeros((1 + n % 17, 1), np.int32) for n in range(403)], np.zeros(403, int), 2)
    batches = examples.shuffled_batches(4, np.random.default_rng(0))
    assert len(batches) == 101
    assert sorted(np.concatenate(batches)) == list(range(403))


def test_a_batch_in_parts_trains_as_a_whole_one(monkeypatch):
    exact = {"dropout": 0, "token_dropout": 0, "chunk_length": 16, "epochs": 1, "learning_rate": 1e-4}
    (whole, checks), shapes, batch = train(**exact), [], Examples.batch

    def record(*arguments):
        shapes.append(batch(*arguments).mask.shape)
        return batch(*arguments)

    monkeypatch.setattr(Examples, "batch", record)
    in_parts, part_checks = train(**exact, batch_tokens=25)
    assert max(shape.numel() for shape in shapes) <= 25
    torch.testing.assert_close(in_parts, whole, rtol=0, atol=2e-5)
    assert [check.loss for check in part_checks] == pytest.approx([check.loss for check in checks], abs=1e-5)


def test_a_text_longer_than_a_part_is_read_alone():
    examples = Examples.labelled([np.zeros((9, 1), np.int32)] * 3, np.zeros(3, int), 2)
    assert [len(part) for part in examples.parts(np.arange(3), window=9, max_tokens=8)] == [1, 1, 1]
    assert [len(part) for part in examples.parts(np.arange(3), window=4, max_tokens=8)] == [2, 1]


def test_a_long_training_text_keeps_its_ends():
    assert head_and_tail(np.arange(10)[:, None], 5)[:, 0].tolist() == [0, 1, 7, 8, 9]


def test_the_priors_that_probabilities_assume_are_found_from_sets_with_other_shares():
    draw, priors = np.random.default_rng(0), np.array([0.6, 0.1, 0.3])

    def dev_set(shares):
        targets = draw.choice(3, 4000, p=shares)
        evidence = 1.5 * np.eye(3)[targets] + draw.normal(size=(4000, 3))
        posterior = priors * np.exp(1.5 * evidence)
        return posterior / posterior.sum(axis=1, keepdims=True), targets

    assert fit_priors([dev_set([0.2, 0, 0.8]), dev_set([0.2, 0.5, 0.3])]) == pytest.approx(priors, abs=0.03)


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    true_logits = rng.normal(0, 2, (5000, 3))
    targets = (true_logits + rng.gumbel(size=true_logits.shape)).argmax(axis=1)
    assert fit_temperature(3 * true_logits, targets) == pytest.approx(3, rel=0.08)


def test_a_few_right_answers_do_not_make_it_certain():
    assert fit_temperature(np.array([[5.0, 0], [0, 5.0]]), np.array([0, 1])) > 1
