"""A Dataset's labels as tensors, token by token."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from baobian.model.heads import BEGINS, EMOTIONS, INSIDE, SIDES, SUBJECT, TAGS
from bundling.dataset import N_LABELS, NEUTRAL, UNKNOWN, Dataset

# A two-label corpus had to call its middling texts something. Its loss sees the neutral logit this much lower,
# so it says which of the other two is right, and little against neutral.
_NEUTRAL_DISCOUNT = 2.5
_BITS = 63


class Targets(NamedTuple):
    """Probabilities are all zero, and tags UNKNOWN, where there is no label.

    A token judges another where its `words` and the other's `terms` share a bit. `opinion` indexes `Dataset.opinions`.
    """

    verdict: Tensor  # (texts, labels)
    offsets: Tensor  # (texts, labels), added to the logits
    emotion: Tensor  # (texts, emotions)
    tags: Tensor  # (tokens, tags)
    sides: Tensor  # (tokens, sides)
    words: Tensor  # (tokens,)
    terms: Tensor  # (tokens,)
    opinion: Tensor  # (tokens,)

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        verdict = (dataset.verdict[:, None] == np.arange(N_LABELS)).astype("f4")
        offsets = np.zeros_like(verdict)
        offsets[~np.isin(dataset.source, dataset.source[dataset.verdict == NEUTRAL]), NEUTRAL] = -_NEUTRAL_DISCOUNT
        emotion = (dataset.emotions[:, None] >> np.arange(len(EMOTIONS)) & 1).astype("f4")

        tokens = len(dataset.ids)
        tags, sides = np.full((tokens, len(TAGS)), UNKNOWN, np.int8), np.zeros((tokens, len(SIDES)), "f4")
        words, terms, opinion = np.zeros(tokens, np.int64), np.zeros(tokens, np.int64), np.full(tokens, UNKNOWN)
        tags[np.repeat(dataset.complete, dataset.length), INSIDE] = 0
        spans = dataset.opinions[:, 1:5] + dataset.start[dataset.opinions[:, :1]]
        for index, ((start, end, *term), (side, *marks)) in enumerate(
            zip(spans.tolist(), dataset.opinions[:, 5:9].tolist(), strict=True)
        ):
            own, judged, bit = slice(start, end), slice(*term), 1 << index % _BITS
            tags[own, INSIDE], tags[own, BEGINS], tags[own, SUBJECT:] = 1, np.arange(end - start) == 0, marks
            words[own] |= bit
            terms[judged] |= bit
            opinion[judged] = opinion[own] = index
            if side != UNKNOWN:
                sides[own, side] += 1
                sides[judged, side] += 1
        for shares in (emotion, sides):
            shares /= shares.sum(axis=1, keepdims=True).clip(min=1)
        arrays = (verdict, offsets, emotion, tags, sides, words, terms, opinion)
        return cls(*map(torch.from_numpy, arrays))
