"""What every architecture must do."""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
import torch

from baobian import Analyzer
from baobian.model.folder import write_folder
from baobian.training.config import TrainConfig, set_up
from baobian.training.examples import pad
from baobian.training.finetune import start_from
from baobian.training.prepare import Resources
from baobian.training.recipe import ARCHITECTURES, BUNDLED
from baobian.training.train import train_model
from tests.tiny_parser import make_tiny_parser
from tests.toy_data import QUICK, SMALL, make_tiny_encoder, reviews

pytestmark = pytest.mark.slow

TEXTS = [
    "good",
    "the soup was awful",
    "never seen words",
    "the bed was lovely . " * 2 + "we left , the staff was bad today",
]


def test_every_architecture_and_recipe_is_covered():
    assert set(SMALL) == {path.stem for path in BUNDLED.glob("*.toml")} >= set(ARCHITECTURES)


@pytest.fixture(scope="module", params=SMALL)
def trained(request, tmp_path_factory):
    name, folder, data = request.param, tmp_path_factory.mktemp("contract"), reviews()
    parser = str(make_tiny_parser(folder / "parser")) if name.startswith("samf") else None
    source = str(make_tiny_encoder(folder / "encoder")) if name == "pretrained" else None
    settings = QUICK | SMALL[name] | {"patience": 100} | ({"learning_rate": 0.003} if source else {})
    config = TrainConfig(recipe=name, settings=settings, source=source, resources=Resources(parser=parser))
    setup = set_up(config, data)
    with patch("baobian.training.train.set_up", return_value=setup):  # to keep hold of the torch network
        result = train_model(config, data, data)
    write_folder(folder / "model", result.manifest, result.files)
    ids = setup.tokeniser.encode([setup.tokeniser.normalise(text) for text in TEXTS])
    return SimpleNamespace(setup=setup, model=setup.model, result=result, folder=folder / "model", ids=ids)


def logits(model, ids):
    with torch.no_grad():
        return model.eval()(*pad(ids))


def probabilities(analyzer, texts):
    return np.array([list(prediction.probabilities.values()) for prediction in analyzer.predict_many(texts)])


def test_it_overfits_a_tiny_set(trained):
    assert trained.result.manifest.networks["model"].scores["dev"]["accuracy"] == 1


def test_every_parameter_gets_a_gradient(trained):
    torch.manual_seed(0)
    trained.model.train().zero_grad()
    trained.model(*pad(trained.ids))[:, 0].sum().backward()
    assert [
        name for name, weight in trained.model.named_parameters() if weight.grad is None or not weight.grad.any()
    ] == []


def test_padding_batch_and_order_change_nothing(trained):
    alone = torch.cat([logits(trained.model, [ids]) for ids in trained.ids])
    torch.testing.assert_close(logits(trained.model, trained.ids), alone, atol=1e-5, rtol=1e-5)
    torch.testing.assert_close(logits(trained.model, trained.ids[::-1]).flip(0), alone, atol=1e-5, rtol=1e-5)
    tokens, mask = pad(trained.ids)
    with torch.no_grad():
        with_other_padding = trained.model(tokens.masked_fill(~mask[:, :, None], 1), mask)
    torch.testing.assert_close(with_other_padding, alone, atol=1e-5, rtol=1e-5)


def test_the_reloaded_folder_agrees_with_torch(trained):
    expected = (logits(trained.model, trained.ids) / trained.result.manifest.networks["model"].temperature).softmax(1)
    np.testing.assert_allclose(probabilities(Analyzer.load(trained.folder), TEXTS), expected, atol=1e-4)


def test_the_folder_gives_a_text_one_result_in_any_batch(trained):
    analyzer, texts = Analyzer.load(trained.folder), [*TEXTS, *reviews().texts[:9]]
    alone = np.concatenate([probabilities(analyzer, [text]) for text in texts])
    np.testing.assert_allclose(probabilities(analyzer, texts[::-1])[::-1], alone, atol=1e-5)


def test_further_training_starts_from_the_graphs_weights(trained):
    again = start_from(str(trained.folder), trained.setup.recipe, reviews().labels, seed=1)
    torch.testing.assert_close(logits(again.model, trained.ids), logits(trained.model, trained.ids))


def test_a_text_of_many_windows_is_scored_and_explained(trained):
    explanation = Analyzer.load(trained.folder).explain(" ".join(f"the room {n} was good ." for n in range(20)))
    assert explanation.prediction.label in reviews().labels.names
    assert explanation.spans
