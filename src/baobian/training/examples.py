"""Encoded texts with their targets, and the batches made of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from baobian.text.tokeniser import TokenIds

Indices = NDArray[np.int64]

_SORTED_BATCHES = 50  # enough that little is padding, and few enough that each epoch's batches are new


class Batch(NamedTuple):
    tokens: Tensor  # (batch, length, features)
    mask: Tensor  # (batch, length)
    targets: Tensor  # (batch, labels)
    offsets: Tensor  # (batch, labels)


@dataclass(frozen=True)
class Examples:
    """
    Attributes:
        targets: A distribution over the labels for each text, which may be a teacher's soft targets.
        offsets: Added to each text's logits before the loss. A negative one marks a label that the text's
            corpus lacks, and so is no evidence against.
    """

    ids: Sequence[TokenIds]
    targets: NDArray[np.float32]  # (texts, labels)
    offsets: NDArray[np.float32]  # (texts, labels)

    @classmethod
    def labelled(cls, ids: Sequence[TokenIds], targets: Indices, n_labels: int) -> Self:
        return cls(ids, np.eye(n_labels, dtype=np.float32)[targets], np.zeros((len(ids), n_labels), np.float32))

    def __len__(self) -> int:
        return len(self.ids)

    def batch(self, rows: Indices, window: int, device: torch.device) -> Batch:
        tokens, mask = pad([head_and_tail(self.ids[row], window) for row in rows])
        targets, offsets = torch.from_numpy(self.targets[rows]), torch.from_numpy(self.offsets[rows])
        return Batch(*(part.to(device) for part in (tokens, mask, targets, offsets)))

    def parts(self, rows: Indices, window: int, max_tokens: int) -> list[Indices]:
        """Split a batch evenly into parts of at most `max_tokens`, padding included, or else of one text."""
        longest = min(window, max(len(self.ids[row]) for row in rows))
        return np.array_split(rows, math.ceil(len(rows) / max(1, max_tokens // longest)))

    def shuffled_batches(self, size: int, rng: np.random.Generator) -> list[Indices]:
        """One epoch of batches, each of texts of a similar length."""
        order, step = rng.permutation(len(self)), size * _SORTED_BATCHES
        batches = [
            rows
            for start in range(0, len(self), step)
            for rows in self.sorted_batches(size, order[start : start + step])
        ]
        return [batches[index] for index in rng.permutation(len(batches))]

    def sorted_batches(self, size: int, rows: Indices) -> list[Indices]:
        rows = rows[np.argsort([len(self.ids[row]) for row in rows], kind="stable")]
        return [rows[start : start + size] for start in range(0, len(rows), size)]


def head_and_tail(ids: TokenIds, window: int) -> TokenIds:
    """Shorten a long training text from the middle: reviews give their verdict first or last."""
    if len(ids) <= window:
        return ids
    return np.concatenate([ids[: window // 2], ids[window // 2 - window :]])


def pad(texts: Sequence[TokenIds]) -> tuple[Tensor, Tensor]:
    lengths = np.array([len(ids) for ids in texts])
    mask = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.zeros((*mask.shape, texts[0].shape[1]), np.int64)
    tokens[mask] = np.concatenate(texts)
    return torch.from_numpy(tokens), torch.from_numpy(mask)
