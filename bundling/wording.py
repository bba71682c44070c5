"""The target for the wording half of the `about` vector."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn.functional import pad

from baobian.model.heads import WORDING_WIDTH
from baobian.nn.heads import MultiTaskClassifier
from bundling.batches import Batch
from bundling.dataset import Dataset
from bundling.networks import principal_axes

_CLAUSE_TOKENS = 24


class Wording:
    """What the published encoder makes of each token, reading its clause alone. Training for sentiment forgets that."""

    def __init__(self, published: MultiTaskClassifier, train: Dataset, sample: Iterable[Batch]) -> None:
        self._published, self._ends = published, torch.from_numpy(train.clause_ends)
        states = torch.cat([self._states(batch.tokens, batch.mask)[0] for batch in sample])
        self._centre = states.mean(dim=0)
        axes = principal_axes(states - self._centre, WORDING_WIDTH)
        self._axes = axes / ((states - self._centre) @ axes).norm(dim=1).mean()

    def __call__(self, tokens: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """A vector for each token, (batch, length, WORDING_WIDTH), and which tokens have one."""
        states, known = self._states(tokens, mask)
        vectors = states.new_zeros(*mask.shape, WORDING_WIDTH)
        vectors[known] = (states - self._centre) @ self._axes
        return vectors, known

    @torch.no_grad()
    def _states(self, tokens: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        opens = pad(self._ends[tokens[:, :-1, 0]], (1, 0), value=True) & mask
        steps = torch.arange(mask.size(1))
        offset = steps - (steps * opens).cummax(dim=1).values
        known = mask & (offset < _CLAUSE_TOKENS)
        at = (opens.flatten().cumsum(dim=0) - 1).view_as(mask)[known], offset[known]
        clauses = tokens.new_zeros(int(opens.sum()), _CLAUSE_TOKENS, 1)
        real = torch.zeros_like(clauses[:, :, 0], dtype=torch.bool)
        clauses[at], real[at] = tokens[known], True
        return self._published.encode(self._published.embed(clauses), real)[at], known
