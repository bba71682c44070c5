"""From a state for each token, (batch, length, width), to one for each text, (batch, width)."""

from typing import Literal

from torch import Tensor, nn

Pooling = Literal["mean", "max", "attention"]


def make_pool(kind: Pooling, width: int) -> nn.Module:
    if kind == "attention":
        return AttentionPool(width)
    return MeanPool() if kind == "mean" else MaxPool()


class MeanPool(nn.Module):
    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return states.masked_fill(~mask[:, :, None], 0).sum(dim=1) / mask.sum(dim=1, keepdim=True)


class MaxPool(nn.Module):
    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return states.masked_fill(~mask[:, :, None], float("-inf")).amax(dim=1)


class AttentionPool(nn.Module):
    """Attention pooling: a mean with learnt weights."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # A bias on the score would cancel in the softmax.
        self.score = nn.Sequential(nn.Linear(width, width // 2), nn.Tanh(), nn.Linear(width // 2, 1, bias=False))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        weights: Tensor = self.score(states).masked_fill(~mask[:, :, None], float("-inf")).softmax(dim=1)
        return (weights * states).sum(dim=1)
