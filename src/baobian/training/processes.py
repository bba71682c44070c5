"""Training on several processes, as torchrun starts them. With one process, everything here is trivial."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    """Join the group that torchrun describes in the environment, if it does."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        logging.getLogger(__name__).info("Sharing each batch between %d processes.", count())
        yield
    finally:
        distributed.destroy_process_group()


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def is_main() -> bool:
    """Whether this process is the one that writes and prints. Unlike `rank`, it holds outside `joined` too."""
    return int(os.environ.get("WORLD_SIZE", 1)) == 1 or os.environ.get("RANK") == "0"


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def replicated(model: nn.Module) -> nn.Module:
    """Every process takes the first one's weights, and from then on their gradients are averaged."""
    if count() == 1:
        return model
    # An ablation or a pretrained encoder can hold weights that it never reads.
    return DistributedDataParallel(model, find_unused_parameters=True)


def accumulating(replica: nn.Module) -> AbstractContextManager[None]:
    """Gradients made inside stay in this process, until a backward pass outside shares their sum."""
    return replica.no_sync() if isinstance(replica, DistributedDataParallel) else nullcontext()


def summed(values: Tensor) -> Tensor:
    if count() > 1:
        distributed.all_reduce(values)
    return values
