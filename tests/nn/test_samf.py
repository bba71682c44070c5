import io
import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian import BaobianError
from baobian.model.hardware import open_session
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.samf.channels import SentenceEncoder
from baobian.nn.samf.document import SamfBilstmD
from baobian.nn.samf.network import SamfBilstm

SIZES = {"words": 30, "tags": 7, "relations": 5, "sentence_starts": 2}
ABLATIONS = [
    {},
    {"channels": ("positions", "relations")},
    {"channels": ("tags", "relations")},
    {"channels": ("tags", "positions")},
    {"channels": ("tags",)},
    {"feature_term": False},
    {"cross_term": False},
    {"attention": False},
    {"layer_norm": False},
]
both_models = pytest.mark.parametrize("architecture", [SamfBilstm, SamfBilstmD])


def build(architecture, **fields):
    torch.manual_seed(0)
    return architecture(hidden=4, feature_width=3, **fields).build(TokenEmbedding(SIZES, 6), 3).eval()


def batch(*documents):
    """Random tokens for documents given as their sentences' lengths. The padding is random too."""
    generator = torch.Generator().manual_seed(1)
    lengths = torch.tensor([sum(document) for document in documents])
    shape = (len(documents), int(lengths.max()))
    tokens = torch.stack([torch.randint(size, shape, generator=generator) for size in SIZES.values()], dim=2)
    for row, document in enumerate(documents):
        tokens[row, : sum(document), 3] = torch.tensor([index == 0 for n in document for index in range(n)])
    return tokens, torch.arange(shape[1]) < lengths[:, None]


class Given(torch.nn.Module):
    """Stands in for a channel's BiLSTM and embedding."""

    def __init__(self, states, feature):
        super().__init__()
        self.result = torch.tensor([states]), torch.tensor([feature])

    def forward(self, words, ids, mask):
        return self.result


def test_equations_11_to_14_on_a_worked_example():
    options = dict.fromkeys(["layer_norm", "attention", "feature_term", "cross_term"], True)
    encoder = SentenceEncoder(1, {"tags": 2, "positions": 3, "relations": 2}, hidden=1, feature_width=1, **options)
    # Two tokens and a slot of padding.
    encoder.channels["tags"] = Given([[1.0, 0.0], [0.0, 2.0], [9.0, 9.0]], [[0.5], [-0.5], [9.0]])
    encoder.channels["positions"] = Given([[1.0, 1.0], [0.0, 1.0], [9.0, 9.0]], [[7.0], [7.0], [9.0]])
    encoder.channels["relations"] = Given([[2.0, 0.0], [1.0, -1.0], [9.0, 9.0]], [[8.0], [8.0], [9.0]])
    weights = {
        "mix_others.weight": [[0.1, 0.2, 0.3, 0.4]],
        "score.0.weight": [[1.0, 0.0, 1.0, 0.0], [0.0, 0.5, 0.0, -1.0]],
        "score.0.bias": [0.0, 0.1],
        "score.2.weight": [[1.0, -1.0]],
        "score.2.bias": [0.2],
        "score.4.weight": [[2.0]],
    }
    encoder.attend[0].load_state_dict({name: torch.tensor(value) for name, value in weights.items()})

    vector, attention = encoder(None, None, None, torch.tensor([[True, True, False]]))

    # 11: L(V2 ⊕ V3) is 0.1 + 0.2 + 0.6 = 0.9 for the first token, and 0.2 + 0.3 - 0.4 = 0.1 for the second.
    # 12: a is (1, 0, 0.5, 0.9) and (0, 2, -0.5, 0.1), so L1 a is (1.5, -0.8) and (-0.5, 1.0).
    first = 2 * math.tanh(math.tanh(1.5) - math.tanh(-0.8) + 0.2)
    second = 2 * math.tanh(math.tanh(-0.5) - math.tanh(1.0) + 0.2)
    share = math.exp(first) / (math.exp(first) + math.exp(second))  # 13
    assert attention[0, :, 0].tolist() == pytest.approx([share, 1 - share, 0], abs=1e-6)
    assert vector[0, :2].tolist() == pytest.approx([share, 2 * (1 - share)], abs=1e-6)  # 14


@both_models
@pytest.mark.parametrize("ablation", ABLATIONS, ids=str)
def test_a_text_gets_the_same_outputs_in_any_batch(architecture, ablation):
    network = build(architecture, **ablation)
    tokens, mask = batch([3, 12, 1], [1], [70, 9], [20])
    together = network.outputs(tokens, mask)
    for row, length in enumerate(mask.sum(dim=1)):
        alone = network.outputs(tokens[row, None, :length], mask[row, None, :length])
        torch.testing.assert_close(together["logits"][row], alone["logits"][0])
        if network.encode.attend:
            torch.testing.assert_close(together["attention"][row, :length], alone["attention"][0])


@both_models
@pytest.mark.parametrize("ablation", ABLATIONS[1:], ids=str)
def test_an_ablation_removes_weights_and_trains_the_rest(architecture, ablation):
    network = build(architecture, **ablation)
    network(*batch([3, 12], [5])).square().sum().backward()
    assert all(weight.grad.abs().sum() > 0 for weight in network.parameters())
    full = build(architecture)
    assert sum(map(torch.numel, network.parameters())) < sum(map(torch.numel, full.parameters()))


@pytest.mark.parametrize("cross_term", [True, False])
def test_a_channels_attention_sees_the_others_through_the_cross_term_alone(cross_term):
    network = build(SamfBilstm, cross_term=cross_term)
    tokens, mask = batch([8])
    before = network.outputs(tokens, mask)["attention"]
    tokens[:, :, 2] = (tokens[:, :, 2] + 1) % SIZES["relations"]
    after = network.outputs(tokens, mask)["attention"]
    assert torch.equal(before[:, :, 0], after[:, :, 0]) != cross_term


def test_without_attention_each_direction_gives_its_final_state():
    network = build(SamfBilstm, attention=False, layer_norm=False, channels=("tags",))
    tokens, mask = batch([5])
    channel = network.encode.channels["tags"]
    inputs = torch.cat([network.embed(tokens), channel.embed(tokens[:, :, 1])], dim=2)
    _, (rightwards, _) = channel.lstm.rightwards(inputs)
    _, (leftwards, _) = channel.lstm.leftwards(inputs.flip(1))
    outputs = network.outputs(tokens, mask)
    torch.testing.assert_close(outputs["logits"], network.classify(torch.cat([rightwards[0], leftwards[0]], dim=1)))
    assert "attention" not in outputs


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.lists(st.integers(1, 45), min_size=1, max_size=5), min_size=1, max_size=3))
def test_the_document_model_equals_a_plain_loop_over_sentences(documents):
    network = build(SamfBilstmD, sentence_length=30)
    tokens, mask = batch(*documents)
    outputs = network.outputs(tokens, mask)
    for row, lengths in enumerate(documents):
        sentences = [piece[None] for whole in tokens[row, mask[row]].split(lengths) for piece in whole.split(30)]
        read = [network.encode(network.embed(s), s[:, :, 1], s[:, :, 2], s[:, :, 0] >= 0) for s in sentences]
        vectors = torch.stack([vector for vector, _ in read], dim=1)
        states = network.document(vectors, torch.ones(1, len(read), dtype=torch.bool))[0]
        weights = network.score(states).softmax(dim=0)
        attention = torch.cat([weight * within[0] for weight, (_, within) in zip(weights, read, strict=True)])
        torch.testing.assert_close(outputs["logits"][row], network.classify((weights * states).sum(dim=0)))
        torch.testing.assert_close(outputs["attention"][row, mask[row]], attention)
    torch.testing.assert_close(outputs["attention"].sum(dim=1), torch.ones(len(documents), 3))


def test_a_window_may_begin_in_the_middle_of_a_sentence():
    network = build(SamfBilstmD)
    tokens, mask = batch([4, 3], [2, 6])
    expected = network(tokens, mask)
    tokens[:, 0, 3] = 0
    torch.testing.assert_close(network(tokens, mask), expected)


class Outputs(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, tokens, mask):
        return tuple(self.network.outputs(tokens, mask).values())


@pytest.mark.slow
@both_models
@pytest.mark.parametrize("ablation", [{}, {"attention": False}], ids=str)
@pytest.mark.filterwarnings("ignore")  # the exporter's own deprecation and tracing notes
def test_the_graph_matches_torch_on_shapes_that_it_was_not_traced_with(architecture, ablation):
    module = Outputs(build(architecture, **ablation)).eval()
    graph = io.BytesIO()
    axes = {name: {0: "batch", 1: "length"} for name in ("tokens", "mask")}
    example = batch([3, 4], [2])
    torch.onnx.export(module, example, graph, dynamo=False, opset_version=18, input_names=[*axes], dynamic_axes=axes)
    session = open_session(graph.getvalue())
    for documents in ([[1]], [[700]], [[2] * 1000], [[9, 30, 1], [5], [1, 1, 80, 2]]):
        tokens, mask = batch(*documents)
        results = session.run(None, {"tokens": tokens.numpy(), "mask": mask.numpy()})
        for result, expected in zip(results, module(tokens, mask), strict=True):
            np.testing.assert_allclose(result, expected.detach().numpy(), atol=1e-5, equal_nan=False)


@both_models
def test_a_tokeniser_without_syntax_is_refused(architecture):
    with pytest.raises(BaobianError, match=r"'text\.tokeniser': 'parsed'"):
        architecture().build(TokenEmbedding({"words": 9}, 4), 2)
