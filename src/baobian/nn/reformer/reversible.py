"""Reversible residuals (Gomez et al., 2017): the backward pass rebuilds the activations that it needs.

A step turns the streams `(a, b)` into `(b, a + f(b))`, and is undone by subtracting `f(b)` again. Two steps make
a Reformer block: `y1 = x1 + attention(x2)`, then `y2 = x2 + feed_forward(y1)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.func import functional_call

from baobian.nn.layers.seeded_dropout import SeededDropout


@dataclass(frozen=True)
class Step:
    """One residual branch in one forward pass, with all that it takes to run it again.

    Steps belong to the call and not to the module, so any number of forward passes may await their backward.
    """

    branch: nn.Module
    arguments: tuple[object, ...] = ()
    dropout: SeededDropout | None = None
    chunk_length: int | None = None  # tokens at a time, for a branch that treats each alone

    def apply(self, a: Tensor, b: Tensor) -> Tensor:
        """`a + f(b)`, for streams of (tokens, width)."""
        dtype = next(self.branch.parameters()).dtype
        update = _join([self.branch(chunk.to(dtype), *self.arguments) for chunk in self._chunks(b)])
        return a + update if self.dropout is None else a.addcmul(update, self.dropout.noise(a))

    def undo(
        self, total: Tensor, b: Tensor, total_grad: Tensor, weights: dict[str, Tensor], autocast: torch.autocast
    ) -> tuple[Tensor, Tensor]:
        """From `total = a + f(b)`, recover `a` and the gradient that `f` passes to `b`.

        `weights` are leaves that stand in for the branch's parameters, and collect their gradients.
        """
        dtype = next(iter(weights.values())).dtype
        noise = None if self.dropout is None else self.dropout.noise(total)
        update_grad = total_grad if noise is None else total_grad * noise
        updates, b_grads = [], []
        # Each chunk's graph is freed before the next is built.
        for rows, rows_grad in zip(self._chunks(b), self._chunks(update_grad), strict=True):
            chunk = rows.detach().requires_grad_()
            with torch.enable_grad(), autocast:
                update = functional_call(self.branch, weights, (chunk.to(dtype), *self.arguments))
            learning = {name: weight for name, weight in weights.items() if weight.requires_grad}
            b_grad, *weight_grads = torch.autograd.grad(update, [chunk, *learning.values()], rows_grad)
            for weight, grad in zip(learning.values(), weight_grads, strict=True):
                weight.grad = grad if weight.grad is None else weight.grad + grad
            updates.append(update.detach())
            b_grads.append(b_grad)
        update = _join(updates)
        return total - update if noise is None else total.addcmul(update, noise, value=-1), _join(b_grads)

    def _chunks(self, stream: Tensor) -> Sequence[Tensor]:
        if self.chunk_length is None or len(stream) <= self.chunk_length:
            return [stream]
        return torch.split(stream, self.chunk_length)  # slices would each get a gradient as large as the stream


def _join(chunks: list[Tensor]) -> Tensor:
    return chunks[0] if len(chunks) == 1 else torch.cat(chunks)


def run_steps(x: Tensor, steps: Sequence[Step], n_recomputed: int) -> tuple[Tensor, Tensor]:
    """Both streams after all steps, each having begun as `x`. The first `n_recomputed` keep no activations.

    The backward pass reaches those last, so what the others kept is freed before anything is rebuilt.
    """
    a, b, recomputed = x, x, steps[:n_recomputed]
    if recomputed:
        parameters = [parameter for step in recomputed for parameter in step.branch.parameters()]
        a, b = _Reversible.apply(x, recomputed, *parameters)  # type: ignore[no-untyped-call]
    return _run_plainly(a, b, steps[n_recomputed:])


def _run_plainly(a: Tensor, b: Tensor, steps: Sequence[Step]) -> tuple[Tensor, Tensor]:
    for step in steps:
        a, b = b, step.apply(a, b)
    return a, b


class _Reversible(torch.autograd.Function):
    """The parameters are inputs, so they learn even if `x` is frozen, and their hooks (DDP's too) fire just once."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, steps: Sequence[Step], *parameters: Tensor) -> tuple[Tensor, Tensor]:
        a, b = _run_plainly(x, x, steps)
        device = x.device.type
        ctx.steps = steps
        ctx.autocast = torch.autocast(device, torch.get_autocast_dtype(device), torch.is_autocast_enabled(device))
        ctx.save_for_backward(a, b, *parameters)
        return a, b

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, a_grad: Tensor, b_grad: Tensor) -> tuple[Tensor | None, ...]:
        a, b, *parameters = ctx.saved_tensors
        leaves = [parameter.detach().requires_grad_(parameter.requires_grad) for parameter in parameters]
        unclaimed = iter(leaves)
        weights = [{name: next(unclaimed) for name, _ in step.branch.named_parameters()} for step in ctx.steps]
        for step, step_weights in zip(reversed(ctx.steps), reversed(weights), strict=True):
            earlier, branch_grad = step.undo(b, a, b_grad, step_weights, ctx.autocast)
            a, b = earlier, a
            a_grad, b_grad = b_grad, a_grad + branch_grad
        return a_grad + b_grad, None, *(leaf.grad for leaf in leaves)
