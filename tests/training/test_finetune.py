import numpy as np
import onnx
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from baobian import BaobianError
from baobian.model.runtime import Graph
from baobian.reviews import LabelledTexts, LabelSet
from baobian.training import config
from baobian.training.examples import pad
from baobian.training.export import export_graph, load_weights
from baobian.training.finetune import start_from
from baobian.training.prepare import Resources
from baobian.training.quantise import quantise
from baobian.training.recipe import load_recipe, with_settings
from baobian.training.train import describe
from tests.toy_data import LABELS, make_tiny_encoder, reviews

pytestmark = pytest.mark.slow

TEXTS = ["the food was good today", "bad"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(make_tiny_encoder(tmp_path_factory.mktemp("encoder")))


def start(source, labels=LABELS, **settings):
    return start_from(source, with_settings(load_recipe("pretrained"), settings), labels, seed=0)


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert"])
def test_the_encoder_computes_what_the_original_does_and_exports(tmp_path, kind):
    ours = start(str(make_tiny_encoder(tmp_path, kind)))
    ids = ours.tokeniser.encode(TEXTS)
    tokens, mask = pad(ids)
    states = ours.model.eval().encode(ours.model.embed(tokens), mask)
    original, pieces = AutoModel.from_pretrained(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    for row, text in enumerate(TEXTS):
        expected = original(pieces(text, return_tensors="pt")["input_ids"]).last_hidden_state[0, 1:-1]
        torch.testing.assert_close(states[row, mask[row]], expected, atol=1e-5, rtol=1e-4)
    onnx.checker.check_model(export_graph(ours.model, ids, 32))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("deberta", {"relative_attention": True}),
        ("deberta-v2", {"relative_attention": True, "position_biased_input": False}),
        ("modernbert", {"local_attention": 128, "bos_token_id": 0, "eos_token_id": 2}),
    ],
)
def test_an_encoder_that_we_would_run_wrongly_is_refused(tmp_path, kind, options):
    with pytest.raises(BaobianError, match=rf"\({kind}\) can't be fine-tuned"):
        start(str(make_tiny_encoder(tmp_path, kind, **options)))


@pytest.mark.parametrize("weights", ["compact", "int8"])
def test_int8_is_smaller_and_close_and_can_be_read_back(tmp_path, encoder, weights):
    ours = start(encoder, weights=weights)
    torch.nn.init.normal_(ours.model.classify.weight, std=0.3)
    ids, network = ours.tokeniser.encode(reviews().texts), describe(ours.recipe, "graph")
    graph = export_graph(ours.model, ids, 32)
    floats = graph.SerializeToString()
    quantise(graph, integer_products=weights == "int8")
    onnx.checker.check_model(graph)
    assert ("MatMulInteger" in {node.op_type for node in graph.graph.node}) == (weights == "int8")
    assert graph.ByteSize() < 0.6 * len(floats)

    expected, runner = Graph(floats, network).logits(ids), Graph(graph.SerializeToString(), network)
    assert np.abs(runner.logits(ids) - expected).max() < 0.1 * expected.std(axis=0).min()
    np.testing.assert_allclose(runner.logits(ids[:1]), runner.logits(ids)[:1], atol=1e-6)

    onnx.save(graph, tmp_path / "graph.onnx")
    blank = start(encoder).model
    torch.nn.utils.vector_to_parameters(torch.zeros(sum(p.numel() for p in blank.parameters())), blank.parameters())
    load_weights(blank, tmp_path / "graph.onnx")
    torch.testing.assert_close(blank.state_dict(), ours.model.state_dict(), atol=2e-3, rtol=0)


def test_an_export_that_disagrees_with_torch_is_refused(encoder):
    ours = start(encoder)
    # A trace takes a Python number for a constant.
    ours.model.outputs = lambda tokens, mask: {"logits": ours.model(tokens, mask) * int(mask.sum())}
    with pytest.raises(BaobianError, match="differ from torch's"):
        export_graph(ours.model, ours.tokeniser.encode(TEXTS), 32)


def test_frozen_layers_are_the_lowest(encoder):
    names = [name for name, weight in start(encoder, frozen_layers=1).model.named_parameters() if weight.requires_grad]
    assert all("layer.1." in name or name.startswith("classify") for name in names)
    assert len(names) > 2


def test_a_window_past_the_encoders_positions_is_refused(encoder):
    with pytest.raises(BaobianError, match="'window': 136"):
        start(encoder, window=200)


def test_a_mistyped_folder_is_not_downloaded():
    with pytest.raises(BaobianError, match="no such folder"):
        start("someone/encoder")


def test_stars_start_from_the_bundled_head():
    three = start("accurate", labels=LabelSet(("bad", "so-so", "good"), (-1, 0, 1))).model.classify.weight
    five = start("accurate", labels=LabelSet(tuple("12345"), (-1, -0.5, 0, 0.5, 1))).model.classify.weight
    torch.testing.assert_close(five[::2], three)
    torch.testing.assert_close(five[1], three[:2].mean(dim=0))


def test_the_default_fits_the_files_size(monkeypatch):
    small = config.set_up(config.TrainConfig(), reviews())
    assert small.recipe.architecture == "pretrained"
    assert small.recipe.training.epochs == 20
    monkeypatch.setattr(config, "_MAX_ENCODER_EPOCH_TOKENS", 100)
    many_labels = LabelledTexts(reviews().texts, np.arange(72) % 4, LabelSet(tuple("abcd"), None))
    large = config.set_up(config.TrainConfig(), many_labels)
    assert large.origins == ["Started from the weights of fast."]
    assert large.model.classify.out_features == 4


def test_a_file_of_reposts_is_read_with_what_they_quote():
    reposts = LabelledTexts([f"Look //@user: {text}" for text in reviews().texts], reviews().targets, reviews().labels)

    def reads_quotes(data, **settings):
        return "soup" in config.set_up(config.TrainConfig(source="fast", settings=settings), data).tokeniser.normalise(
            "a //@b: soup"
        )

    assert reads_quotes(reposts)
    assert not reads_quotes(reposts, mask_others=True)
    assert not reads_quotes(reviews())


def test_saved_weights_take_no_new_words():
    with pytest.raises(BaobianError, match="vectors= needs a new vocabulary"):
        config.set_up(config.TrainConfig(source="fast", resources=Resources(vectors="glove.txt")), reviews())
