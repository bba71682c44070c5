"""The build for a GPU: train a large teacher, and distil it into `accurate` and `fast`."""

import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from baobian.model.heads import INSIDE, TOPIC_WIDTH
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.student import DeferringStudent, Student
from bundling.batches import Batch, Batches, augmented, on_device, repeated
from bundling.dataset import N_LABELS, Dataset
from bundling.mix import SEED
from bundling.networks import (
    Optimiser,
    binary_cross_entropy,
    cross_entropy,
    mixed_precision,
    open_encoder,
    principal_axes,
    to_device,
    weighted_mean,
)
from bundling.supervised import Schedule, train_on_labels
from bundling.validation import log_scores
from bundling.wording import Wording

logger = logging.getLogger(__name__)

LAYERS = 8
FAST, FAST_WIDTH = Student(), 96

_TEACHER = Schedule(batch_tokens=10_000, rate=2.5e-5, head_rate=5e-4, styles=True)
_BATCH_TOKENS = 32_768
_RATE, _HEAD_RATE, _FAST_RATE = 2.5e-4, 1e-3, 4e-3
_TEMPERATURE = 2.0
_TAG_WEIGHTS = (3.0, 0.7, 0.5, 0.7, 2.0)
_NOISY_ROWS, _NOISY_TOKENS = 0.2, 0.12  # in that share of the rows, this share of the tokens is swapped
_DEFERRAL_EVERY = 12  # `fast` never learns one text in this many, so that its deferral head sees it on unfamiliar text
_WORDING_EVERY = 4  # rows; the published encoder reads only these
_VECTOR_SPREAD = 0.3
_LOG_EVERY = 500


def train_teacher(work: Path, device: torch.device) -> None:
    torch.manual_seed(SEED)
    train, published = Dataset.load(work / "train.npz"), to_device(open_encoder(work / "small.pt")[0], device)
    network, config = open_encoder(work / "large.pt", dropout=0.1)
    train_on_labels(to_device(network, device), published, train, train.epochs, _TEACHER)
    torch.save({"config": config, "weights": network.state_dict()}, work / "teacher.pt")
    log_scores("teacher", network, Dataset.load(work / "dev.npz"), device)


def distil(work: Path, device: torch.device, steps: int) -> None:
    """The texts are cut, joined and corrupted anew each time."""
    torch.manual_seed(SEED)
    train, dev = (Dataset.load(work / f"{split}.npz") for split in ("train", "dev"))
    teacher = to_device(open_encoder(work / "teacher.pt")[0], device).eval()
    wording = Wording(
        to_device(open_encoder(work / "small.pt")[0], device).eval(), train, islice(_stream(train, device), 8)
    )
    if device.type == "cuda":
        teacher.bfloat16()
    accurate, config = open_encoder(work / "small.pt", layers=LAYERS)
    fast = _new_fast(accurate.embed.words.weight.detach()).to(device)
    accurate = to_device(accurate, device).train()
    heads = [*accurate.heads.parameters(), *accurate.classify.parameters()]
    optimiser = Optimiser([(heads, _HEAD_RATE), (accurate.parameters(), _RATE)])
    fast_optimiser = Optimiser([(fast.parameters(), _FAST_RATE)], weight_decay=0.05)

    for step, batch in zip(range(1, steps + 1), _stream(train, device), strict=False):
        done, tokens, mask = step / (steps + 1), batch.tokens, batch.mask
        rows = slice(None, None, _WORDING_EVERY)
        meanings, known = wording(tokens[rows], mask[rows])
        with torch.no_grad():
            taught = {name: output.float() for name, output in teacher.outputs(tokens, mask).items()}
        with mixed_precision(device):
            outputs, quick = accurate.outputs(tokens, mask), fast.outputs(tokens, mask)
        losses = _losses(outputs, taught, mask)
        errors = (outputs["about"][rows, :, TOPIC_WIDTH:].float() - meanings).square().sum(dim=2)
        losses["wording"] = weighted_mean(errors, known)
        optimiser.step(sum(losses.values()), done)
        fast_optimiser.step(_fast_loss(quick, taught["logits"], batch.text % _DEFERRAL_EVERY == 0), done)
        if step % _LOG_EVERY == 0:
            logger.info("Step %d of %d: %s", step, steps, {k: round(v.item(), 2) for k, v in losses.items()})
    torch.save(fast.state_dict(), work / "fast.pt")
    torch.save({"config": config, "weights": accurate.state_dict()}, work / "accurate.pt")
    log_scores("accurate", accurate, dev, device)
    log_scores("fast", fast, dev, device)


def build_fast(pieces: int) -> DeferringStudent:
    return DeferringStudent(FAST, TokenEmbedding({"words": pieces}, FAST_WIDTH), N_LABELS)


def _new_fast(table: Tensor) -> DeferringStudent:
    """Its word vectors start as the main directions of the encoder's."""
    centred = normalize(table - table.mean(dim=0), dim=1)
    reduced = centred @ principal_axes(centred, FAST_WIDTH)
    fast = build_fast(len(table))
    fast.embed.words.weight.data.copy_(reduced * _VECTOR_SPREAD / reduced.std())
    return fast


def _stream(train: Dataset, device: torch.device) -> Iterator[Batch]:
    rng, ids = np.random.default_rng(SEED), on_device(train, device)
    while True:
        for batch in Batches(ids, augmented(train, repeated(train.passes, rng), rng), _BATCH_TOKENS, rng):
            noisy = torch.rand(len(batch.text), 1, device=device) < _NOISY_ROWS
            swapped = noisy & (torch.rand(batch.mask.shape, device=device) < _NOISY_TOKENS)
            nearby = (batch.positions + torch.randint_like(batch.positions, 50_000)) % len(ids)  # of a like corpus
            yield batch._replace(tokens=torch.where(swapped[:, :, None], ids[nearby][:, :, None], batch.tokens))


def _softened(logits: Tensor, taught: Tensor) -> Tensor:
    """Hinton et al., "Distilling the Knowledge in a Neural Network" (2015)."""
    return _TEMPERATURE**2 * cross_entropy(logits / _TEMPERATURE, (taught / _TEMPERATURE).softmax(dim=-1))


def _losses(outputs: dict[str, Tensor], taught: dict[str, Tensor], mask: Tensor) -> dict[str, Tensor]:
    """What describes an opinion is learnt mostly where the teacher sees one."""
    inside = taught["tags"][:, :, INSIDE].sigmoid() * mask
    links = taught["links"].sigmoid()
    in_term = (inside[:, :, None] * links).amax(dim=1) * mask
    relevant = inside + in_term + 0.1 * mask
    tags = _TEMPERATURE * binary_cross_entropy(
        outputs["tags"] / _TEMPERATURE, (taught["tags"] / _TEMPERATURE).sigmoid()
    )
    link_losses = (binary_cross_entropy(outputs["links"], links) * mask[:, None, :]).sum(dim=2)
    topic_losses = (outputs["about"].float() - taught["about"])[:, :, :TOPIC_WIDTH].square().sum(dim=2)
    return {
        "verdict": 1.5 * _softened(outputs["logits"], taught["logits"]).mean(),
        "emotion": 0.3 * _softened(outputs["emotion"], taught["emotion"]).mean(),
        "tags": sum(
            weight * weighted_mean(tags[:, :, tag], mask if tag == INSIDE else inside)
            for tag, weight in enumerate(_TAG_WEIGHTS)
        ),
        "sides": 0.8 * weighted_mean(_softened(outputs["sides"], taught["sides"]), relevant),
        "links": 0.4 * weighted_mean(link_losses, inside),
        "topic": 4 * weighted_mean(topic_losses, relevant),
    }


def _fast_loss(outputs: dict[str, Tensor], taught: Tensor, unfamiliar: Tensor) -> Tensor:
    """The deferral head learns the regret: by the teacher's account, the accuracy lost by keeping `fast`'s label."""
    belief = taught.softmax(dim=1)
    regret = belief.amax(dim=1) - belief.gather(1, outputs["logits"].argmax(dim=1, keepdim=True))[:, 0]
    deferral = weighted_mean(binary_cross_entropy(outputs["deferral"][:, 0], regret), unfamiliar)
    return weighted_mean(_softened(outputs["logits"], taught), ~unfamiliar) + deferral
