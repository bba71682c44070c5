"""Build the networks from a stored encoder, and optimise them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from baobian.nn.heads import MultiTaskClassifier
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.pretrained import Pretrained
from bundling.dataset import N_LABELS

_WARMUP = 0.06


def open_encoder(
    path: Path, *, layers: int | None = None, dropout: float = 0.0
) -> tuple[MultiTaskClassifier, dict[str, Any]]:
    """The network, cut to its lowest `layers`, and its configuration. Heads that the file lacks are drawn anew."""
    stored = torch.load(path, map_location="cpu")
    config = stored["config"] | ({"num_hidden_layers": layers} if layers else {})
    pieces, width = stored["weights"]["embed.words.weight"].shape
    base = Pretrained(config, dropout=dropout).build(TokenEmbedding({"words": pieces}, width), N_LABELS)
    network = MultiTaskClassifier(base)
    missing, _ = network.load_state_dict(stored["weights"], strict=False)
    if lacking := [name for name in missing if not name.startswith(("heads.", "classify."))]:
        raise ValueError(f"{path} lacks {lacking[0]}")
    return network, config


def to_device(network: MultiTaskClassifier, device: torch.device) -> MultiTaskClassifier:
    if device.type == "cuda":
        torch.backends.cuda.enable_cudnn_sdp(False)  # it would compile a kernel for every shape
        network.encode.body.set_attn_implementation("sdpa")
    return network.to(device)


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda")


class Optimiser:
    """AdamW with a linear warm-up and decay. `rates` pairs parameters with a rate; the first to name one decides."""

    def __init__(self, rates: Iterable[tuple[Iterable[nn.Parameter], float]], weight_decay: float = 0.01) -> None:
        peaks: dict[nn.Parameter, float] = {}
        for parameters, rate in rates:
            peaks = dict.fromkeys(parameters, rate) | peaks
        groups = [
            {"params": [each for each in peaks if peaks[each] == rate], "peak": rate} for rate in set(peaks.values())
        ]
        self._parameters = list(peaks)
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, weight_decay=weight_decay, fused=True)

    def step(self, loss: Tensor, done: float) -> None:
        """`done` is the share of the run that is over."""
        for group in self._adam.param_groups:
            group["lr"] = group["peak"] * min(done / _WARMUP, (1 - done) / (1 - _WARMUP))
        loss.backward()
        nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._adam.step()
        self._adam.zero_grad()


def weighted_mean(losses: Tensor, weights: Tensor, floor: float = 1.0) -> Tensor:
    """`floor` keeps the few labelled items of a batch from counting for as much as many."""
    return (losses * weights).sum() / weights.sum().clamp(min=floor)


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """For each item, against probabilities along the last axis."""
    return -(targets * logits.float().log_softmax(dim=-1)).sum(dim=-1)


def binary_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return nn.functional.binary_cross_entropy_with_logits(logits.float(), targets.float(), reduction="none")


def principal_axes(vectors: Tensor, width: int) -> Tensor:
    """The directions of most variance among centred vectors, (their width, `width`), the strongest first."""
    axes = torch.linalg.eigh((vectors.T @ vectors).double().cpu()).eigenvectors.flip(1)[:, :width]
    return nn.functional.pad(axes, (0, width - axes.size(1))).to(vectors)
