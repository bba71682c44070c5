"""Fine-tune an encoder on the labels of every task at once."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from baobian.model.heads import BEGINS, INSIDE, TAGS, TOPIC_WIDTH
from baobian.nn.heads import MultiTaskClassifier
from bundling.batches import Batch, Batches, whole
from bundling.dataset import UNKNOWN, Dataset
from bundling.loop import Schedule, fit
from bundling.networks import binary_cross_entropy, cross_entropy, weighted_mean
from bundling.targets import Targets

BATCH_TOKENS = 1_500
RATE, HEAD_RATE = 1.3e-4, 1e-3

_TAG_WEIGHTS = (2.5, 0.7, 0.7, 1.0, 2.0)
_CONTRASTED, _TEMPERATURE = 8_000, 0.1  # opinions in a sample, of which about one in five has a topic


def train_on_labels(
    network: MultiTaskClassifier, train: Dataset, topics: Tensor, texts: NDArray[np.int64], schedule: Schedule
) -> None:
    """Read `texts`, which index `train`, once each. `topics` has a vector for each opinion."""
    gold, heads = Targets.of(train), [*network.heads.parameters(), *network.classify.parameters()]
    layers = [parameter for parameter in network.train().encode.parameters() if parameter.requires_grad]
    fit(
        [(heads, HEAD_RATE), (layers, RATE)],
        Batches(train, whole(train, texts), BATCH_TOKENS, np.random.default_rng(len(texts))),
        lambda batch: _losses(network.outputs(batch.tokens, batch.mask), batch, gold, topics),
        schedule,
    )


def _losses(outputs: dict[str, Tensor], batch: Batch, gold: Targets, topics: Tensor) -> dict[str, Tensor]:
    text, at, mask = batch.text, batch.positions, batch.mask
    verdict, emotion, tags, sides = gold.verdict[text], gold.emotion[text], gold.tags[at], gold.sides[at]
    tagged = (tags != UNKNOWN) & mask[:, :, None]
    tag_losses = binary_cross_entropy(outputs["tags"], tags)
    links = (gold.words[at][:, :, None] & gold.terms[at][:, None, :]) != 0
    link_losses = (binary_cross_entropy(outputs["links"], links) * mask[:, None, :]).sum(dim=2)
    topic = topics[gold.opinion[at]]
    has_topic = mask & (gold.opinion[at] != UNKNOWN) & ~topic[:, :, 0].isnan()
    about = outputs["about"][:, :, :TOPIC_WIDTH]
    topic_losses = (about - topic.nan_to_num()).square().sum(dim=2)
    named = has_topic & topic.any(dim=2)
    return {
        "verdict": weighted_mean(
            cross_entropy(outputs["logits"] + gold.offsets[text], verdict), verdict.sum(dim=1), 16
        ),
        "emotion": 0.5 * weighted_mean(cross_entropy(outputs["emotion"], emotion), emotion.sum(dim=1), 16),
        "tags": sum(
            _TAG_WEIGHTS[tag] * weighted_mean(tag_losses[:, :, tag], tagged[:, :, tag], 800 if tag == INSIDE else 200)
            for tag in range(len(TAGS))
        ),
        "sides": weighted_mean(cross_entropy(outputs["sides"], sides), sides.sum(dim=2) * mask, 200),
        "links": 0.25 * weighted_mean(link_losses, tagged[:, :, BEGINS], 200),
        "topic": 1.8 * weighted_mean(topic_losses, has_topic, 200),
        "contrast": 0.25 * _contrast(about[named], topic[named], topics).sum() / named.sum().clamp(min=200),
    }


def _contrast(vectors: Tensor, targets: Tensor, topics: Tensor) -> Tensor:
    """Each vector should rank a sample of topics as its target does. Squared error alone blurs neighbouring topics."""
    others = topics[torch.randint(len(topics), (_CONTRASTED,))].nan_to_num()
    others = others[others.any(dim=1)]
    wanted = (targets @ others.T / _TEMPERATURE).log_softmax(dim=1)
    found = (normalize(vectors, dim=1) @ others.T / _TEMPERATURE).log_softmax(dim=1)
    return (wanted.exp() * (wanted - found)).sum(dim=1)
