"""Build a network from a stored encoder, and the pieces of its losses."""

from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from baobian.nn.heads import MultiTaskClassifier
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.pretrained import Pretrained
from baobian.training.quantise import read_weights
from bundling.dataset import N_LABELS


def open_encoder(path: Path) -> tuple[MultiTaskClassifier, dict[str, Any]]:
    """The network and its configuration. Heads that the file lacks are drawn anew."""
    stored = torch.load(path)
    config = stored["config"]
    pieces, width = stored["weights"]["embed.words.weight"].shape
    base = Pretrained(config, dropout=0).build(TokenEmbedding({"words": pieces}, width), N_LABELS)
    network = MultiTaskClassifier(base)
    missing, _ = network.load_state_dict(stored["weights"], strict=False)
    if lacking := [name for name in missing if not name.startswith(("heads.", "classify."))]:
        raise ValueError(f"{path} lacks {lacking[0]}")
    return network, config


def stored_weights(folder: Path) -> dict[str, Tensor]:
    """Those of a model folder's `accurate`, in floats."""
    stored = read_weights(onnx.load(folder / "accurate.onnx"))
    return {name.removeprefix("network."): torch.tensor(weight) for name, weight in stored.items()}


def weighted_mean(losses: Tensor, weights: Tensor, floor: float = 1.0) -> Tensor:
    """`floor` keeps the few labelled items of a batch from counting for as much as many."""
    return (losses * weights).sum() / weights.sum().clamp(min=floor)


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """For each item, against probabilities along the last axis."""
    return -(targets * logits.log_softmax(dim=-1)).sum(dim=-1)


def binary_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return nn.functional.binary_cross_entropy_with_logits(logits, targets.float(), reduction="none")


def principal_axes(vectors: Tensor, width: int) -> Tensor:
    """The directions of most variance among centred vectors, (their width, `width`), the strongest first."""
    axes = torch.linalg.eigh((vectors.T @ vectors).double()).eigenvectors.flip(1)[:, :width]
    return nn.functional.pad(axes, (0, width - axes.size(1))).to(vectors)
