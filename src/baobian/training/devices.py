"""Where training runs, and in what precision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from threadpoolctl import threadpool_limits

from baobian.errors import BaobianError
from baobian.model.hardware import thread_count


def choose_device(name: str | None = None) -> torch.device:
    """By default, the fastest that there is. Under torchrun, each process takes a GPU of its own."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if "LOCAL_RANK" in os.environ:
        present["mps"] = False  # it has no way to share gradients
    usable = [kind for kind, is_present in present.items() if is_present]
    kind = name or usable[0]
    if kind not in usable:
        raise BaobianError(f"Training can't use the device {name!r} here.\nName one of: {', '.join(usable)}.")
    return torch.device(kind, int(os.environ.get("LOCAL_RANK", 0))) if kind == "cuda" else torch.device(kind)


@contextmanager
def limit_threads(threads: int | None) -> Iterator[None]:
    """Hold torch and the BLAS libraries to `threads`, and by default to a container's limit."""
    before = torch.get_num_threads()
    limit = min(before, thread_count(None)) if threads is None else thread_count(threads)
    torch.set_num_threads(limit)
    try:
        with threadpool_limits(limit, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(before)


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
