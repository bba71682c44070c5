"""Position encodings for attention encoders. Neither kind limits a text's length."""

from typing import Literal

import torch
from torch import Tensor, nn

Positions = Literal["sinusoidal", "convolution"]

_KERNEL = 5


class WithPositions(nn.Module):
    """Project word vectors to an attention encoder's width, add their positions, and run the encoder."""

    def __init__(self, encoder: nn.Module, *, in_width: int, width: int, positions: Positions, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.project = nn.Sequential(nn.Linear(in_width, width), nn.LayerNorm(width))
        # A convolution encodes relative position, and lets a negator reach its neighbours.
        self.neighbours = nn.Conv1d(width, width, _KERNEL, padding=_KERNEL // 2) if positions == "convolution" else None
        self.dropout = nn.Dropout(dropout)
        self.encoder = encoder

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        x = self.dropout(self.project(vectors)).masked_fill(~mask[:, :, None], 0)  # (batch, length, width)
        if self.neighbours is None:
            x = x + sinusoids(x.size(1), self.width, x.device)
        else:
            x = x + self.neighbours(x.transpose(1, 2)).transpose(1, 2).relu()
        states: Tensor = self.encoder(x, mask)
        return states


def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    """The encoding of Vaswani et al., "Attention Is All You Need" (2017): (length, width)."""
    rates = 10_000 ** (-torch.arange(0, width, 2, device=device) / width)
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1)[:, :width]
