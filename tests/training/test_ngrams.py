import numpy as np
import pytest

from baobian import Analyzer
from baobian.model.folder import load_tokeniser, open_folder
from baobian.model.hardware import open_session
from baobian.training import config
from baobian.training.examples import Examples, pad
from baobian.training.ngrams import fit_ngrams
from tests.toy_data import reviews


@pytest.mark.parametrize(("targets", "n_labels"), [([0, 1, 0, 1], 2), ([0, 1, 2, 1], 3), ([0, 2, 0, 2], 3)])
def test_the_graph_reads_word_order_and_ignores_padding(targets, n_labels):
    tokeniser = load_tokeniser(*open_folder("fast"))
    ids = tokeniser.encode(["dog bites man", "man bites dog", "退款", "发票还没有寄到", "zebra"])
    session = open_session(fit_ngrams(Examples.labelled(ids[:4] * 5, np.array(targets * 5), n_labels), tokeniser))

    def logits(texts):
        tokens, mask = pad(texts)
        return session.run(["logits"], {"tokens": tokens.numpy(), "mask": mask.numpy()})[0]

    together = logits(ids)
    assert together[:4].argmax(axis=1).tolist() == targets
    assert np.isfinite(together).all()
    np.testing.assert_allclose(together, np.concatenate([logits([each]) for each in ids]), atol=1e-5)


@pytest.mark.slow
def test_default_training_leans_on_the_linear_model_where_the_network_fails(baobian, tmp_path, monkeypatch):
    monkeypatch.setattr(config, "_MAX_ENCODER_EPOCH_TOKENS", 100)  # so that it trains `fast`
    rows = [f"{text},{'meal' if 'food' in text or 'soup' in text else 'other'}" for text in reviews().texts]
    (tmp_path / "topics.csv").write_text("\n".join(["text,label", *rows]))
    frozen = ["--set", "learning_rate=1e-9", "--set", "epochs=1"]
    outcome = baobian("train", tmp_path / "topics.csv", "-o", tmp_path / "model", *frozen)
    assert "weight of 70%" in outcome.err
    predictions = Analyzer.load(tmp_path / "model").predict_many(["the soup was bad", "the bed was bad"])
    assert [prediction.label for prediction in predictions] == ["meal", "other"]
    assert "weight of 0.3" in baobian("info", "--model", tmp_path / "model").out
    assert (
        baobian("train", tmp_path / "topics.csv", "-o", tmp_path / "more", "--from", tmp_path / "model", *frozen).status
        == 0
    )
