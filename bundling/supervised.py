"""Fine-tune an encoder on the labels of every task at once."""

import logging
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from baobian.model.heads import BEGINS, INSIDE, TAGS, TOPIC_WIDTH
from baobian.nn.heads import MultiTaskClassifier
from bundling.batches import Batch, Batches, on_device, repeated, whole
from bundling.dataset import UNKNOWN, Dataset
from bundling.mix import SEED, SOURCES
from bundling.networks import (
    Optimiser,
    binary_cross_entropy,
    cross_entropy,
    mixed_precision,
    principal_axes,
    weighted_mean,
)
from bundling.targets import Targets

logger = logging.getLogger(__name__)

_PHRASE_TOKENS = 10_000  # in a batch
_TERM_WEIGHT = 0.35  # of the term's own vector in a topic's, which keeps subjects apart that no topic names
_SHORT_AS_OURS = 0.3  # how often short spans, which are much like ours, are taught with no style of their own
_TAG_WEIGHTS = (2.0, 0.7, 0.5, 0.5, 1.0)
_LOG_EVERY = 250


class Schedule(NamedTuple):
    """`styles` costs a backward pass through every layer, frozen or not."""

    batch_tokens: int
    rate: float
    head_rate: float
    styles: bool
    seed: int = SEED


def train_on_labels(
    network: MultiTaskClassifier, published: MultiTaskClassifier, train: Dataset, epochs: np.ndarray, schedule: Schedule
) -> None:
    """`epochs` are by text. `published` is a sentence encoder, which gives each topic's name its vector."""
    torch.manual_seed(schedule.seed)
    rng, device = np.random.default_rng(schedule.seed), network.classify.weight.device
    ids, gold = on_device(train, device), Targets.of(train, device)
    topics = _topic_vectors(train, ids, published)
    network.train()

    # Corpora differ in how much they mark. Each gets a learnt vector, so that without one the network marks as we do.
    styles = nn.Embedding(len(train.names), network.embed.width, device=device)
    nn.init.zeros_(styles.requires_grad_(schedule.styles).weight)
    chances = [{"short": 1 - _SHORT_AS_OURS, "long": 1.0}.get(source.spans, 0.0) for source in SOURCES] + [0.0]
    source, chances = torch.from_numpy(train.source).long().to(device), torch.tensor(chances, device=device)

    new = [*network.heads.parameters(), *network.classify.parameters(), *styles.parameters()]
    optimiser = Optimiser([(new, schedule.head_rate), (network.parameters(), schedule.rate)])
    batches = Batches(ids, whole(train, repeated(epochs, rng)), schedule.batch_tokens, rng)
    for step, batch in enumerate(batches, 1):
        own = source[batch.text]
        style = styles(own) * (torch.rand(len(own), device=device) < chances[own])[:, None]
        with mixed_precision(device):
            outputs = network.read(network.encode(network.embed(batch.tokens) + style[:, None], batch.mask), batch.mask)
        losses = _losses(outputs, batch, gold, topics)
        optimiser.step(sum(losses.values()), step / (len(batches) + 1))
        if step % _LOG_EVERY == 0:
            logger.info("Step %d of %d: %s", step, len(batches), {k: round(v.item(), 2) for k, v in losses.items()})


def _losses(outputs: dict[str, Tensor], batch: Batch, gold: Targets, topics: Tensor) -> dict[str, Tensor]:
    text, at, mask = batch.text, batch.positions, batch.mask
    verdict, emotion, tags, sides = gold.verdict[text], gold.emotion[text], gold.tags[at], gold.sides[at]
    tagged = (tags != UNKNOWN) & mask[:, :, None]
    tag_losses = binary_cross_entropy(outputs["tags"], tags)
    links = (gold.words[at][:, :, None] & gold.terms[at][:, None, :]) != 0
    link_losses = (binary_cross_entropy(outputs["links"], links) * mask[:, None, :]).sum(dim=2)
    topic = topics[gold.opinion[at]]
    has_topic = mask & (gold.opinion[at] != UNKNOWN) & ~topic[:, :, 0].isnan()
    topic_losses = (outputs["about"][:, :, :TOPIC_WIDTH].float() - topic.nan_to_num()).square().sum(dim=2)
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
        "links": 0.2 * weighted_mean(link_losses, tagged[:, :, BEGINS], 200),
        "topic": 1.5 * weighted_mean(topic_losses, has_topic, 200),
    }


@torch.no_grad()
def _topic_vectors(train: Dataset, ids: Tensor, published: MultiTaskClassifier) -> Tensor:
    """For each opinion, the published encoder's vector of its topic: zero if it has none, and NaN if unlabelled."""
    published.eval()
    subject, topic, term = torch.from_numpy(train.opinions[:, [6, 9, 10]]).long().to(ids.device).T
    phrases = np.setdiff1d(train.opinions[:, 9:], [UNKNOWN]).astype(np.int64)
    vectors = torch.zeros(len(train.length) + 1, published.embed.width, device=ids.device)  # the last is UNKNOWN's
    for batch in Batches(ids, whole(train, phrases), _PHRASE_TOKENS, np.random.default_rng(SEED)):
        vectors[batch.text] = published.pool(published.encode(published.embed(batch.tokens), batch.mask), batch.mask)
    vectors[phrases] = normalize(vectors[phrases] - vectors[phrases].mean(dim=0), dim=1)
    joined, named = vectors[topic] + _TERM_WEIGHT * vectors[term], topic != UNKNOWN
    joined = joined - joined[named].mean(dim=0)
    targets = normalize(joined @ principal_axes(joined[named], TOPIC_WIDTH), dim=1) * named[:, None]
    return targets.masked_fill((~named & (subject == UNKNOWN))[:, None], torch.nan)
