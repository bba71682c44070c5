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
        kept = self._kept_on_cpu(like) if like.is_cpu else self._kept_on_device(like)
        return kept.to(like.dtype).div_(1 - self.rate)

    def _kept_on_cpu(self, like: Tensor) -> Tensor:
        """The generator is the slow part here, so this takes NumPy's, and each 64-bit draw decides four elements."""
        words = np.random.SFC64(self.seed).random_raw(like.numel() // 4 + 1)
        draws = torch.from_numpy(words.view(np.int16))[: like.numel()].view(like.shape)
        return draws >= int(self.rate * 2**16) - 2**15

    def _kept_on_device(self, like: Tensor) -> Tensor:
        """Every backend draws floats. MPS refuses the whole range of int64 before torch 2.13."""
        generator = torch.Generator(like.device).manual_seed(self.seed)
        return torch.rand(like.shape, generator=generator, dtype=torch.float32, device=like.device) >= self.rate
