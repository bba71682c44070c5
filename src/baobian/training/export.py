"""From a torch network to an ONNX graph, and back."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from baobian.errors import BaobianError, Parameter
from baobian.model.hardware import open_session
from baobian.nn.classifier import TextNetwork
from baobian.text.tokeniser import TokenIds
from baobian.training.examples import pad
from baobian.training.quantise import read_weights

_OPSET = 18
_TOLERANCE = 1e-4
_PREFIX = "network."


class _Exported(nn.Module):
    def __init__(self, network: TextNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, tokens: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network.outputs(tokens, mask).values())


@torch.no_grad()
def export_graph(model: TextNetwork, samples: Sequence[TokenIds], window: int) -> onnx.ModelProto:
    """A float graph, which has agreed with `model` on pieces of `samples` at several lengths and batch sizes."""
    exported = _Exported(model).eval()
    inputs = pad(_probes(samples, window)[:2])
    outputs = model.outputs(*inputs)
    axes = {name: {0: "batch", 1: "length"} for name in ("tokens", "mask")}
    axes |= {name: dict(enumerate(["batch", *["length"] * _token_axes(name, own)])) for name, own in outputs.items()}
    stored = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer warns of what it can't be sure of, which is checked below
        torch.onnx.export(
            exported,
            inputs,
            stored,  # type: ignore[arg-type]
            input_names=["tokens", "mask"],
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
            do_constant_folding=False,  # keeps each weight under its own name, for `load_weights`
        )
    # Rounding now and then moves a token to another hash bucket. A faulty graph fails on other texts too.
    gap = _largest_gap(model, stored.getvalue(), _probes(samples, window))
    if not (gap <= _TOLERANCE or _largest_gap(model, stored.getvalue(), _probes(samples[::-1], window)) <= _TOLERANCE):
        raise BaobianError(
            f"The exported graph's outputs differ from torch's by {gap:.1e}.\n"
            "Install the versions in constraints.txt, and train again with ",
            Parameter("resume", True),
            ".",
        )
    return onnx.load_from_string(stored.getvalue())


def load_weights(model: TextNetwork, graph_path: Path) -> None:
    """Set `model` to the weights of its exported graph, which is the only place where they are stored."""
    stored = onnx.load(graph_path)
    weights = read_weights(stored)
    # The exporter stores equal weights once, and names the others as copies.
    for node in stored.graph.node:
        if node.op_type == "Identity" and node.input[0] in weights and node.output[0].startswith(_PREFIX):
            weights[node.output[0]] = weights[node.input[0]]
    # The further heads would no longer fit a fine-tuned encoder, so only a network that has them gets them.
    dropped = () if hasattr(model, "heads") else (f"{_PREFIX}heads.",)
    state = {
        name.removeprefix(_PREFIX): torch.tensor(weight)
        for name, weight in weights.items()
        if name.startswith(_PREFIX) and not name.startswith(dropped)
    }
    shapes = {name: weight.shape for name, weight in model.state_dict().items()}
    if misfits := [name for name, weight in state.items() if shapes.get(name) != weight.shape]:
        raise BaobianError(
            f"The weight {misfits[0]} of {graph_path} does not fit the recipe.\n"
            "Leave the network's sizes as they were, and use the library versions that `baobian info` lists."
        )
    model.load_state_dict(state, strict=False)  # a graph leaves out what it never reads


def _probes(samples: Sequence[TokenIds], window: int) -> list[TokenIds]:
    stream = np.concatenate(samples[:window])
    return [np.resize(np.roll(stream, -n, axis=0), (min(n, window), stream.shape[1])) for n in (9, 5, 1, 40, window)]


def _largest_gap(model: TextNetwork, graph: bytes, texts: list[TokenIds]) -> float:
    """Over every output, for the texts in one batch and for each alone. Logits are compared as probabilities."""
    session, gaps = open_session(graph), []
    for tokens, mask in map(pad, [texts, *([text] for text in texts)]):
        expected = model.outputs(tokens, mask)
        exported = session.run(list(expected), {"tokens": tokens.numpy(), "mask": mask.numpy()})
        real = [mask[:, 0], mask, mask[:, :, None] & mask[:, None, :]]  # by the number of token axes
        for (name, ours), theirs in zip(expected.items(), map(torch.from_numpy, exported), strict=True):
            if name == "logits":
                gaps.append((theirs.softmax(dim=1) - ours.softmax(dim=1)).abs().max())
            else:
                kept = real[_token_axes(name, ours)]
                gaps.append((theirs - ours)[kept].abs().max() / ours[kept].abs().max().clamp(min=1))
    return torch.stack(gaps).max().item()


def _token_axes(name: str, output: Tensor) -> int:
    return 2 if name == "links" else output.ndim - 2
