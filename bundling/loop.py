"""The training loop. Workers update shared weights without locks (Hogwild), so small batches keep every core busy."""

import logging
import multiprocessing
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from bundling.batches import Batch

logger = logging.getLogger(__name__)

WORKERS = 2

_WARMUP_STEPS = 30
_LOG_EVERY = 100


class Schedule(NamedTuple):
    """The learning rates go in a line from `first` to `last` times their peak."""

    first: float
    last: float


def fit(
    rates: Sequence[tuple[list[nn.Parameter], float]],
    batches: Sequence[Batch],
    losses_of: Callable[[Batch], dict[str, Tensor]],
    schedule: Schedule,
) -> None:
    """One AdamW step for each batch, on the sum of its losses. `rates` pairs parameters with their peak rate."""
    parameters = [parameter.share_memory_() for own, _ in rates for parameter in own]
    context = multiprocessing.get_context("fork")
    taken = context.Value("i", 0)

    def take() -> int:
        with taken.get_lock():
            taken.value += 1
            return taken.value

    def work(seed: int) -> None:
        torch.manual_seed(seed)
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        adam = torch.optim.AdamW([{"params": own} for own, _ in rates], betas=(0.9, 0.98), eps=1e-6, fused=True)
        recent = defaultdict(list)
        for own_steps, step in enumerate(iter(take, None), 1):
            if step > len(batches):
                return
            share = np.interp(step, [0, len(batches)], schedule) * min(1, own_steps / _WARMUP_STEPS)
            for group, (_, peak) in zip(adam.param_groups, rates, strict=True):
                group["lr"] = float(peak * share)
            losses = losses_of(batches[step - 1])
            sum(losses.values()).backward()
            nn.utils.clip_grad_norm_(parameters, 1.0)
            adam.step()
            adam.zero_grad()
            for name, loss in losses.items():
                recent[name].append(loss.item())
            if own_steps % _LOG_EVERY == 0:
                means = ", ".join(f"{name} {np.mean(recent.pop(name)):.2f}" for name in losses)
                logger.info("Step %d of %d: %s", step, len(batches), means)

    workers = [context.Process(target=work, args=[seed]) for seed in range(WORKERS)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    if any(worker.exitcode for worker in workers):
        raise RuntimeError("A training worker failed.")
