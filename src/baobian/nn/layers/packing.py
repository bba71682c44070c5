"""Texts laid end to end without their padding, which can then neither cost time nor change a result.

Sizes stay tensors and nothing branches on them, so that a traced graph holds for any batch, an empty one included.
"""

import torch
from torch import Tensor


def true_indices(flags: Tensor) -> Tensor:
    """Where the flattened `flags` are True."""
    return flags.flatten().nonzero().flatten()


def range_to_largest(counts: Tensor) -> Tensor:
    """`arange(counts.max())`, but never empty, even if `counts` is."""
    largest = torch.cat([counts, counts.new_ones(1)]).max()
    return torch.arange(largest, device=counts.device)  # type: ignore[call-overload, no-any-return]


def enumerate_runs(counts: Tensor) -> tuple[Tensor, Tensor]:
    """Each item's run and its rank in it: counts [2, 3] give runs [0, 0, 1, 1, 1] and ranks [0, 1, 0, 1, 2]."""
    items = (range_to_largest(counts) < counts[:, None]).nonzero()  # (items, 2)
    return items[:, 0], items[:, 1]


class PackedTexts:
    """The real tokens of the rows of `mask`, (batch, length), that `chosen`, (batch,), picks. None may be empty."""

    def __init__(self, mask: Tensor, chosen: Tensor) -> None:
        self.tokens = true_indices(mask & chosen[:, None])  # (tokens,), into the flattened batch
        self.lengths = mask.sum(dim=1)[true_indices(chosen)]  # (texts,)
        self.starts = self.lengths.cumsum(dim=0) - self.lengths  # (texts,), into the packed tokens

    def fill(self, texts: Tensor, ranks: Tensor) -> tuple[Tensor, Tensor]:
        """Lay a grid over the packed tokens, whose row `i` holds the tokens `ranks[i]` of text `texts[i]`.

        Returns each slot's token and whether the slot is real. A slot past a text's end repeats that text's last
        token, so that not even a NaN can cross from one text to another.
        """
        lengths, starts = self.lengths[texts][:, None], self.starts[texts][:, None]
        return starts + torch.minimum(ranks, lengths - 1), ranks < lengths
