"""LSTMs over padded batches. Packed sequences would do the same, but only one of torch's exporters takes them."""

import torch
from torch import Tensor, nn


def reverse_texts(x: Tensor, mask: Tensor) -> Tensor:
    """Reverse each text's real tokens in `x`, (batch, length, width), and leave the padding on the right."""
    lengths = mask.sum(dim=1, keepdim=True)
    slots = torch.arange(x.size(0) * x.size(1), device=x.device).view_as(mask)
    mirrored = 2 * slots[:, :1] + lengths - 1 - slots
    # Moving whole rows of a flat table is much faster than an element-wise gather.
    return x.flatten(0, 1).index_select(0, torch.where(mask, mirrored, slots).flatten()).view_as(x)


def _run(lstm: nn.LSTM, x: Tensor) -> Tensor:
    # Torch picks a kernel by the input's type before autocast changes it, which crashes on a CPU without bfloat16.
    if torch.is_autocast_enabled(x.device.type):
        x = x.to(torch.get_autocast_dtype(x.device.type))
    states: Tensor = lstm(x)[0]
    return states


class OneWayLstm(nn.Module):
    """Reads a text before its padding, so padding on the right changes nothing."""

    def __init__(self, in_width: int, hidden: int) -> None:
        super().__init__()
        self.rightwards = nn.LSTM(in_width, hidden, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """From (batch, length, in_width) to (batch, length, hidden), which is zero where `mask` is False."""
        return _run(self.rightwards, x) * mask[:, :, None]


class BiLstm(nn.Module):
    """Two one-way LSTMs, of which one reads each text reversed."""

    def __init__(self, in_width: int, hidden: int) -> None:
        super().__init__()
        self.rightwards = nn.LSTM(in_width, hidden, batch_first=True)
        self.leftwards = nn.LSTM(in_width, hidden, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """From (batch, length, in_width) to (batch, length, 2 * hidden), which is zero where `mask` is False."""
        leftwards = reverse_texts(_run(self.leftwards, reverse_texts(x, mask)), mask)
        return torch.cat([_run(self.rightwards, x), leftwards], dim=2) * mask[:, :, None]
