"""A quick look at a network on the dev splits, while it trains. The published figures come from benchmarks/."""

import logging
from collections import Counter

import numpy as np
import torch

from baobian.model.heads import INSIDE
from baobian.nn.classifier import TextNetwork
from bundling.batches import Batches, on_device, whole
from bundling.dataset import NEGATIVE, NEUTRAL, Dataset
from bundling.networks import mixed_precision
from bundling.targets import Targets

logger = logging.getLogger(__name__)

_BATCH_TOKENS = 32_768
_COMPLAINT = 0.4


@torch.no_grad()
def log_scores(name: str, network: TextNetwork, dev: Dataset, device: torch.device) -> None:
    """Accuracy of the verdict, the emotion and each token's side, and F1 of the clauses that complain."""
    network.eval()
    gold, ids = Targets.of(dev, device), on_device(dev, device)
    verdict, emotion, sides = (torch.zeros_like(each) for each in (gold.verdict, gold.emotion, gold.sides))
    inside = torch.zeros(len(ids), device=device)
    for batch in Batches(ids, whole(dev, np.arange(len(dev.length))), _BATCH_TOKENS, np.random.default_rng(0)):
        with mixed_precision(device):
            outputs = network.outputs(batch.tokens, batch.mask)
        verdict[batch.text] = outputs["logits"].float()
        if "tags" in outputs:
            emotion[batch.text], positions = outputs["emotion"].float(), batch.positions[batch.mask]
            sides[positions] = outputs["sides"][batch.mask].float().softmax(dim=1)
            inside[positions] = outputs["tags"][batch.mask][:, INSIDE].float().sigmoid()
    network.train()

    verdict[gold.offsets[:, NEUTRAL] < 0, NEUTRAL] = -torch.inf
    of_token = np.repeat(dev.source, dev.length)
    scores = {}
    for task, guess, truth, source in [
        ("verdict", verdict, gold.verdict, dev.source),
        ("emotion", emotion, gold.emotion, dev.source),
        ("sides", sides, gold.sides, of_token),
    ]:
        known, right = truth.any(dim=1).cpu().numpy(), truth.gather(1, guess.argmax(1, True))[:, 0].cpu().numpy() > 0
        if guess.any():
            scores[task] = {own: right[known & (source == own)].mean() for own in np.unique(source[known])}
    if inside.any():
        opens = np.roll(dev.clause_ends[dev.ids], 1)
        opens[dev.start] = True
        found, true = (
            set(zip(of_token[marked], opens.cumsum()[marked], strict=True))
            for marked in ((inside * sides[:, NEGATIVE] > _COMPLAINT).cpu().numpy(), _complaints(dev))
        )
        hits, guessed, wanted = (Counter(own for own, _ in clauses) for clauses in (found & true, found, true))
        scores["complaints"] = {own: 2 * hits[own] / (guessed[own] + wanted[own]) for own in sorted(wanted)}
    for task, by_source in scores.items():
        figures = ", ".join(f"{dev.names[own]} {100 * score:.1f}" for own, score in by_source.items())
        logger.info("%s, %s: %s", name, task, figures)


def _complaints(dev: Dataset) -> np.ndarray:
    marked, first = np.zeros(len(dev.ids), bool), dev.start
    for text, start, end, term_start, term_end, side, *_ in dev.opinions.tolist():
        if side == NEGATIVE:
            marked[first[text] :][slice(start, end) if end else slice(term_start, term_end)] = True
    return marked
