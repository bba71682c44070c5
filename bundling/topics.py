"""The target for the topic half of the `about` vector."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from baobian.model.heads import TOPIC_WIDTH
from baobian.nn.heads import MultiTaskClassifier
from bundling.batches import Batches, whole
from bundling.dataset import UNKNOWN, Dataset
from bundling.mix import SEED
from bundling.networks import principal_axes

_BATCH_TOKENS = 2_000
_TERM_WEIGHT = 0.35  # of the term's own vector in a topic's, which keeps subjects apart that no topic names


@torch.no_grad()
def topic_vectors(train: Dataset, published: MultiTaskClassifier, network: MultiTaskClassifier) -> Tensor:
    """For each opinion, the published encoder's vector of its topic: zero if it has none, and NaN if unlabelled."""
    subject, topic, term = train.opinions[:, [6, 9, 10]].T
    named, phrases = topic != UNKNOWN, np.setdiff1d([topic, term], [UNKNOWN])
    vectors = _pooled(train, phrases, published, lambda states: states)
    vectors[phrases] = normalize(vectors[phrases] - vectors[phrases].mean(dim=0), dim=1)
    joined = vectors[topic[named]] + _TERM_WEIGHT * vectors[term[named]]
    joined -= joined.mean(dim=0)
    joined = normalize(joined @ principal_axes(joined, TOPIC_WIDTH), dim=1)

    # Any rotation would do as well, so take the one nearest to what the network has learnt (Procrustes).
    learnt = _pooled(train, np.unique(topic[named]), network, network.heads["about"])[topic[named], :TOPIC_WIDTH]
    left, _, right = torch.linalg.svd(joined.T @ learnt)
    targets = torch.zeros(len(topic), TOPIC_WIDTH)
    targets[named], targets[~named & (subject == UNKNOWN)] = joined @ left @ right, torch.nan
    return targets


def _pooled(
    train: Dataset, texts: NDArray[np.int32], network: MultiTaskClassifier, head: Callable[[Tensor], Tensor]
) -> Tensor:
    """A row for every text of `train`, and a last one for UNKNOWN. Only those of `texts` are filled."""
    vectors = torch.zeros(len(train.length) + 1, head(torch.zeros(network.embed.width)).size(0))
    for batch in Batches(train, whole(train, texts.astype(np.int64)), _BATCH_TOKENS, np.random.default_rng(SEED)):
        vectors[batch.text] = head(network.pool(network.encode(network.embed(batch.tokens), batch.mask), batch.mask))
    return vectors
