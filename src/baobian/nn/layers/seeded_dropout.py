"""Dropout that can be replayed from one integer."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor


@dataclass(frozen=True)
class SeededDropout:
    """One dropout mask. It has a generator of its own, so no other random draw can shift it, nor it any other."""

    rate: float
    seed: int = field(default_factory=lambda: int(torch.randint(2**62, ())))

    def noise(self, like: Tensor) -> Tensor:
        """What to multiply by: 0 where dropped, and `1 / (1 - rate)` elsewhere."""
        # On a CPU the generator is the slow part, so each 64-bit draw decides four elements.
        draws = self._words(like.numel() // 4 + 1, like.device).view(torch.int16)[: like.numel()]
        kept = draws >= int(self.rate * 2**16) - 2**15
        return kept.view(like.shape).to(like.dtype).div_(1 - self.rate)

    def _words(self, count: int, device: torch.device) -> Tensor:
        if device.type == "cpu":  # several times faster than torch's own there
            return torch.from_numpy(np.random.SFC64(self.seed).random_raw(count).view(np.int64))
        words = torch.empty(count, dtype=torch.int64, device=device)
        return words.random_(-(2**63), None, generator=torch.Generator(device).manual_seed(self.seed))
