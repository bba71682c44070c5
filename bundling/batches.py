"""Draw texts from a Dataset, cut and join them, and gather them into batches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from bundling.dataset import Dataset

WINDOW = 256

_ROW_COST = 2  # tokens: the marks at each end
_CROPPED, _JOINED, _SCRAPS = 0.2, 0.15, 0.04  # shares of the texts that `accurate` labels for `fast`


class Excerpts(NamedTuple):
    """Each is one or two runs of tokens. `starts`, which index `Dataset.ids`, and `lengths` are (excerpts, 2)."""

    text: NDArray[np.int64]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    def first(self, tokens: int) -> "Excerpts":
        """As many as hold that many tokens."""
        return Excerpts(*(each[self.lengths.sum(axis=1).cumsum() <= tokens] for each in self))

    def numbered(self) -> "Excerpts":
        """With their own indices in place of their texts'."""
        return self._replace(text=np.arange(len(self.text)))

    def tokens(self, dataset: Dataset) -> list[NDArray[np.int32]]:
        """As a tokeniser gives them."""
        runs = zip(self.starts.tolist(), (self.starts + self.lengths).tolist(), strict=True)
        return [np.r_[dataset.ids[a:b], dataset.ids[c:d]].astype(np.int32)[:, None] for (a, c), (b, d) in runs]


class Batch(NamedTuple):
    text: Tensor  # (batch,), the index of each row's text
    positions: Tensor  # (batch, length), the index of each token in `Dataset.ids`
    tokens: Tensor  # (batch, length, 1)
    mask: Tensor  # (batch, length)


def repeated(counts: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.int64]:
    """Each index as often as its count says. A fraction is a chance."""
    return np.repeat(np.arange(len(counts)), (counts + rng.random(len(counts))).astype(int))


def whole(dataset: Dataset, texts: NDArray[np.int64]) -> Excerpts:
    """A text too long for the window keeps its opening and its close, where verdicts are."""
    start, length = dataset.start[texts], dataset.length[texts]
    head = np.where(length > WINDOW, WINDOW // 2, length)
    tail = np.minimum(length, WINDOW) - head
    return Excerpts(texts, np.stack([start, start + length - tail], axis=1), np.stack([head, tail], axis=1))


def augmented(dataset: Dataset, texts: NDArray[np.int64], rng: np.random.Generator) -> Excerpts:
    """Whole texts, a few clauses of one, clauses of two neighbours joined, and scraps of a word or two."""
    first, length = dataset.start, dataset.length
    bounds = np.union1d(np.flatnonzero(dataset.clause_ends[dataset.ids]) + 1, [*first, len(dataset.ids)])

    def clauses(of: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        opening = np.searchsorted(bounds, first[of] + rng.integers(length[of]), side="right") - 1
        end = bounds[np.minimum(opening + rng.geometric(0.35, len(of)), len(bounds) - 1)]
        return bounds[opening], (np.minimum(end, first[of] + length[of]) - bounds[opening]).clip(max=WINDOW // 2)

    starts, lengths = np.zeros((2, len(texts), 2), np.int64)
    lengths[:, 0] = np.minimum(length[texts], WINDOW)
    starts[:, 0] = first[texts] + rng.integers(length[texts] - lengths[:, 0] + 1)
    luck = rng.random(len(texts))
    cut = (luck < _CROPPED + _JOINED) | ((length[texts] > WINDOW // 2) & (rng.random(len(texts)) < 0.5))
    starts[cut, 0], lengths[cut, 0] = clauses(texts[cut])
    joined = luck < _JOINED
    starts[joined, 1], lengths[joined, 1] = clauses((texts[joined] + rng.integers(1, 200, joined.sum())) % len(length))
    scrap = luck > 1 - _SCRAPS
    offset = rng.integers(length[texts[scrap]])
    starts[scrap, 0] = first[texts[scrap]] + offset
    lengths[scrap, 0] = np.minimum(rng.integers(1, 5, scrap.sum()), length[texts[scrap]] - offset)
    return Excerpts(texts, starts, lengths)


class Batches(Sequence[Batch]):
    """Excerpts of like lengths, about `budget` tokens at a time, in a random order."""

    def __init__(self, dataset: Dataset, excerpts: Excerpts, budget: int, rng: np.random.Generator) -> None:
        lengths = excerpts.lengths.sum(axis=1)
        order = np.lexsort((rng.random(len(lengths)), lengths))
        numbers = (lengths[order] + _ROW_COST).cumsum() // budget
        groups = np.split(order, np.flatnonzero(np.diff(numbers)) + 1)
        self._ids, self._excerpts = dataset.ids, excerpts
        self._groups = [groups[index] for index in rng.permutation(len(groups))]

    def __len__(self) -> int:
        return len(self._groups)

    def __getitem__(self, index: int) -> Batch:
        text, starts, lengths = (each[self._groups[index]] for each in self._excerpts)
        steps = np.arange(lengths.sum(axis=1).max())
        mask = steps < lengths.sum(axis=1, keepdims=True)
        positions = (steps + np.where(steps < lengths[:, :1], starts[:, :1], starts[:, 1:] - lengths[:, :1])) * mask
        return Batch(*map(torch.from_numpy, (text, positions, self._ids[positions][:, :, None].astype(np.int64), mask)))
