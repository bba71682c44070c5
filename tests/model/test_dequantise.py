"""The graphs that CUDA is given. ONNX Runtime's CPU provider stands in for it."""

from pathlib import Path

import numpy as np
import onnx
import pytest

from baobian import Analyzer
from baobian.model import hardware
from baobian.model.dequantise import dequantise
from baobian.model.folder import BUNDLED, load_tokeniser, open_folder
from baobian.model.runtime import Graph

FIXTURES = Path(__file__).parent / "formats"
TEXTS = [
    "The soup was cold and the waiter was rude.",
    "A wonderful hotel, with friendly staff.",
    "味道很好，送餐也很快，下次还来",
    "太差了",
    "It broke after a day, and nobody answered my letters. Awful.",
]
# Each kind of integer graph, with an operator that marks it.
INTEGER = [
    pytest.param(FIXTURES / "1-subwords", "model", "MatMulInteger", id="dynamic"),
    pytest.param(FIXTURES / "2", "model", "MatMulIntegerToFloat", id="static"),
]


@pytest.fixture(autouse=True)
def cuda_on_the_cpu(monkeypatch):
    monkeypatch.setitem(hardware._PROVIDERS, "cuda", "CPUExecutionProvider")


def operators(graph):
    return {node.op_type for node in graph.node}


def opened(model, name, device):
    folder, manifest = open_folder(model)
    tokeniser, network = load_tokeniser(folder, manifest), manifest.networks[name]
    return Graph(folder / network.graph, network, device), tokeniser.encode(list(map(tokeniser.normalise, TEXTS)))


@pytest.mark.parametrize(
    "path", [*FIXTURES.glob("*/*.onnx"), *BUNDLED.glob("*.onnx")], ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_no_integer_product_is_left(path):
    model = onnx.load_from_string(dequantise(path))
    onnx.checker.check_model(model)
    left = operators(model.graph)
    assert not [name for name in left if "Integer" in name or "Quantize" in name or name.startswith("QLinear")]
    assert all(map(onnx.defs.has, left))  # and none is outside the standard


@pytest.mark.parametrize(("model", "name", "operator"), INTEGER)
def test_the_float_graph_differs_only_by_rounding(model, name, operator):
    (integers, ids), (floats, _) = opened(model, name, "cpu"), opened(model, name, "cuda")
    assert operator in operators(onnx.load(open_folder(model)[0] / integers.network.graph).graph)
    expected = integers.logits(ids)
    assert 0 < np.abs(floats.logits(ids) - expected).max() < 0.02 * np.ptp(expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "name"),
    [(FIXTURES / "1-subwords", "model"), (FIXTURES / "2", "model"), ("accurate", "accurate"), ("fast", "fast")],
    ids=["dynamic", "static", "accurate", "fast"],
)
def test_the_float_graph_is_the_torch_network_with_the_stored_weights(model, name):
    from baobian.reviews import LabelSet
    from baobian.training.examples import pad
    from baobian.training.finetune import start_from, stored_recipe

    manifest, (floats, ids) = open_folder(model)[1], opened(model, name, "cuda")
    labels = LabelSet(manifest.labels, manifest.polarities)
    network = start_from(str(model), stored_recipe(str(model)), labels, seed=0, parser=None).model.eval()
    ids = [text[: floats.network.window] for text in ids]
    np.testing.assert_allclose(floats.logits(ids), network(*pad(ids)).detach(), atol=1e-4)


@pytest.mark.parametrize("fixture", ["1-subwords", "2"])
def test_float_graphs_take_padded_batches_with_the_same_results(fixture):
    (integers, ids), (floats, _) = (
        opened(FIXTURES / fixture, "model", "cpu"),
        opened(FIXTURES / fixture, "model", "cuda"),
    )
    texts = [ids[-1][:10], ids[0][:9]]
    assert (integers._batches(texts), floats._batches(texts)) == ([[0], [1]], [[0, 1]])
    np.testing.assert_allclose(floats.logits(texts), [floats.logits([text])[0] for text in texts], atol=1e-5)


@pytest.mark.parametrize("fixture", ["1", "1-subwords", "2", "2-probe"])
def test_a_stored_folder_scores_as_on_the_cpu(fixture):
    on_cpu, on_cuda = (Analyzer.load(FIXTURES / fixture, device=name).predict_many(TEXTS) for name in ("cpu", "cuda"))
    for expected, prediction in zip(on_cpu, on_cuda, strict=True):
        assert prediction.probabilities == pytest.approx(expected.probabilities, abs=5e-3)


def test_weights_in_an_external_file_are_read(tmp_path):
    inline, ids = opened(FIXTURES / "2", "model", "cuda")
    onnx.save(onnx.load(FIXTURES / "2/model.onnx"), tmp_path / "g.onnx", save_as_external_data=True, location="weights")
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    external = Graph(files["g.onnx"], inline.network, "cuda", files)
    np.testing.assert_allclose(external.logits(ids), inline.logits(ids), atol=1e-6)
