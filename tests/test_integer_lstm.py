import onnx
import torch

from baobian.model.hardware import open_session
from baobian.training.export import export_graph, load_weights
from baobian.training.prepare import build_network
from baobian.training.quantise import quantise
from baobian.training.recipe import load_recipe
from bundling.integer_lstm import rewrite_bilstm


def test_the_rewritten_graph_agrees_with_torch_and_can_be_trained_further(tmp_path):
    torch.manual_seed(0)
    model, fresh = (build_network(load_recipe("bilstm"), {"words": 200}, 3).eval() for _ in range(2))
    model.embed.words.weight.data *= 10
    tokens, mask = torch.randint(200, (4, 30, 1)), torch.arange(30) < torch.tensor([[30], [1], [7], [19]])
    graph = export_graph(model, list(tokens.numpy()), window=30)
    quantise(graph, integer_products=False)
    onnx.save(rewrite_bilstm(graph), path := tmp_path / "fast.onnx")

    (logits,) = open_session(path).run(None, {"tokens": tokens.numpy(), "mask": mask.numpy()})
    load_weights(fresh, path)
    for answer in torch.from_numpy(logits), fresh(tokens, mask):
        torch.testing.assert_close(answer, model(tokens, mask), atol=5e-3, rtol=0)
