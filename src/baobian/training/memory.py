"""Refuse a run that can't fit in memory, and keep one that can from hoarding it."""

import ctypes
import os
import platform
from contextlib import suppress
from pathlib import Path

import psutil
import torch
from torch import Tensor, nn

from baobian.errors import BaobianError, Parameter
from baobian.nn.reformer.encoder import ReformerEncoder
from baobian.training.examples import Batch

# A container's limit, in cgroup versions 2 and 1.
_LIMIT_FILES = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_TRAINED_COPIES = 5  # a weight, its gradient, Adam's two moments, and its best value so far
_PROBE_TOKENS = 256
_MAX_HEAP_GROWTH = 400e6  # bytes


def total_memory(device: torch.device) -> int:
    """The bytes that one process may use. MPS shares the machine's, and so do torchrun's processes on a CPU."""
    if device.type == "cuda":
        return int(torch.cuda.get_device_properties(device).total_memory)
    total = int(psutil.virtual_memory().total)
    for file in _LIMIT_FILES:
        with suppress(OSError, ValueError):  # not this version, or a limit of "max"
            total = min(total, int(file.read_text()))
    return total // int(os.environ.get("LOCAL_WORLD_SIZE", 1))


def check_weights_fit(model: nn.Module, device: torch.device) -> None:
    """`model` may be on the meta device, so that a network too large to build is refused too."""
    needed, total = _weight_bytes(model), total_memory(device)
    if needed <= total:
        return
    embeddings = sum(_weight_bytes(module) for module in model.modules() if isinstance(module, nn.Embedding))
    cure = "embedding.width or max_entries" if embeddings > needed / 2 else "the network's width or depth"
    raise BaobianError(
        f"{_shortfall(needed, total)}, for its weights alone.\nLower {cure} with ", Parameter("settings"), "."
    )


def check_step_fits(model: nn.Module, text: Batch, n_tokens: int) -> None:
    """`text` holds the longest training text, and `n_tokens` is the most that one forward pass will read."""
    device, length = text.tokens.device, text.tokens.size(1)
    check_weights_fit(model, device)
    weights, total = _weight_bytes(model), total_memory(device)
    # The difference between two texts and one leaves out what does not grow with a batch, such as the weights.
    tokens, mask = text.tokens[:, :_PROBE_TOKENS], text.mask[:, :_PROBE_TOKENS]
    one, two = (_saved_bytes(model, tokens.repeat(n, 1, 1), mask.repeat(n, 1), n_tokens) for n in (1, 2))
    token_bytes = (two - one) / mask.numel()
    if (needed := weights + token_bytes * n_tokens) <= total:
        return
    affordable = max(1, int((total - weights) / token_bytes / 2))  # half is left for what is not counted here
    settings = {"batch_tokens": affordable} | ({"window": affordable} if affordable < length else {})
    raise BaobianError(
        f"{_shortfall(needed, total)}.\nRead fewer tokens at a time, as with ", Parameter("settings", settings), "."
    )


def _shortfall(needed: float, total: int) -> str:
    return f"Training would need at least {needed / 1e9:,.1f} GB of memory, and has {total / 1e9:,.1f} GB here"


def _weight_bytes(model: nn.Module) -> int:
    return sum(weight.nbytes * (_TRAINED_COPIES if weight.requires_grad else 1) for weight in model.parameters())


def _saved_bytes(model: nn.Module, tokens: Tensor, mask: Tensor, n_tokens: int) -> int:
    """What autograd saves for these texts, as a share of a step of `n_tokens`."""
    storages = {}

    def record(tensor: Tensor) -> Tensor:
        storages[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage()
        return tensor.detach()

    # A Reformer's budget shrinks with the probe, so that it recomputes the blocks that it would in a whole step.
    budgets = {module: module.activation_megabytes for module in model.modules() if isinstance(module, ReformerEncoder)}
    try:
        for encoder, budget in budgets.items():
            encoder.activation_megabytes = budget * mask.numel() / n_tokens
        with torch.autograd.graph.saved_tensors_hooks(record, lambda tensor: tensor):
            model.train()(tokens, mask)
    finally:
        for encoder, budget in budgets.items():
            encoder.activation_megabytes = budget
    return sum(storage.nbytes() for storage in storages.values())


class HeapTrimmer:
    """Hands glibc's freed memory back to the system.

    Each batch has another shape, so its tensors seldom fit the holes that earlier ones left, and the heap grows for as
    long as training lasts. Trimming after every step would make each one fault its pages in again.
    """

    def __init__(self) -> None:
        self._trim = ctypes.CDLL(None).malloc_trim if platform.libc_ver()[0] == "glibc" else None
        self._process, self._floor = psutil.Process(), 0

    def trim_if_grown(self) -> None:
        if self._trim and self._process.memory_info().rss > self._floor + _MAX_HEAP_GROWTH:
            self._trim(0)
            self._floor = self._process.memory_info().rss
