"""Draw texts from a Dataset, cut and join them, and gather them into batches on the device."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from bundling.dataset import Dataset

WINDOW = 256

_ROW_COST = 8  # tokens; it keeps a batch of very short texts from holding thousands
_LENGTHS = np.unique(np.geomspace(4, WINDOW, 32).round().astype(int))  # few shapes, so that the allocator settles
_CROPPED, _JOINED, _SCRAPS = 0.2, 0.15, 0.04  # shares of the students' texts


class Excerpts(NamedTuple):
    """Each is one or two runs of tokens. `starts`, which index `Dataset.ids`, and `lengths` are (excerpts, 2)."""

    text: NDArray[np.int64]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]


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


class Batches:
    """Excerpts of like lengths, about `budget` tokens at a time."""

    def __init__(self, ids: Tensor, excerpts: Excerpts, budget: int, rng: np.random.Generator) -> None:
        widths = _LENGTHS[np.searchsorted(_LENGTHS, excerpts.lengths.sum(axis=1))]
        order = np.lexsort((rng.random(len(widths)), widths))
        self._ids, self._slices = ids, []
        self._text, self._starts, self._lengths = (torch.from_numpy(each[order]).to(ids.device) for each in excerpts)
        for width, first, count in zip(*np.unique(widths[order], return_index=True, return_counts=True), strict=True):
            parts = min(count, -(-count * (width + _ROW_COST) // budget))
            edges = np.linspace(first, first + count, parts + 1).astype(int).tolist()
            self._slices += [(int(width), slice(*edges[part : part + 2])) for part in range(parts)]
        self._slices = [self._slices[index] for index in rng.permutation(len(self._slices))]

    def __len__(self) -> int:
        return len(self._slices)

    def __iter__(self) -> Iterator[Batch]:
        for width, rows in self._slices:
            steps, starts, lengths = (
                torch.arange(width, device=self._ids.device),
                self._starts[rows],
                self._lengths[rows],
            )
            mask = steps < lengths.sum(dim=1, keepdim=True)
            positions = steps + torch.where(steps < lengths[:, :1], starts[:, :1], starts[:, 1:] - lengths[:, :1])
            positions = positions * mask
            yield Batch(self._text[rows], positions, self._ids[positions][:, :, None], mask)


def on_device(dataset: Dataset, device: torch.device) -> Tensor:
    return torch.from_numpy(dataset.ids.astype(np.int64)).to(device)
