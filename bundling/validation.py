"""A quick look at a network on the dev splits, while it trains. The published figures come from benchmarks/."""

import logging
from collections import Counter

import numpy as np
import torch

from baobian.model.heads import INSIDE
from baobian.nn.classifier import TextNetwork
from bundling.batches import WINDOW, Batches, whole
from bundling.dataset import NEGATIVE, NEUTRAL, Dataset
from bundling.targets import Targets

logger = logging.getLogger(__name__)

_BATCH_TOKENS = 2_000
_COMPLAINT = 0.4


@torch.no_grad()
def log_scores(name: str, network: TextNetwork, dev: Dataset, tokens: int) -> None:
    """Accuracy of the verdict, the emotion and each token's side, and F1 of the clauses that complain.

    It reads about `tokens` of each set.
    """
    network.eval()
    gold, before = Targets.of(dev), np.minimum(dev.length, WINDOW).cumsum()
    read = before - before[np.searchsorted(dev.source, dev.source)] < tokens
    verdict, emotion, sides = (torch.zeros_like(each) for each in (gold.verdict, gold.emotion, gold.sides))
    inside = torch.zeros(len(dev.ids))
    for batch in Batches(dev, whole(dev, np.flatnonzero(read)), _BATCH_TOKENS, np.random.default_rng(0)):
        outputs = network.outputs(batch.tokens, batch.mask)
        verdict[batch.text] = outputs["logits"]
        if "tags" in outputs:
            emotion[batch.text], positions = outputs["emotion"], batch.positions[batch.mask]
            sides[positions] = outputs["sides"][batch.mask].softmax(dim=1)
            inside[positions] = outputs["tags"][batch.mask][:, INSIDE].sigmoid()

    verdict[torch.from_numpy(read) & (gold.offsets[:, NEUTRAL] < 0), NEUTRAL] = -torch.inf
    of_token = np.repeat(dev.source, dev.length)
    scores = {}
    for task, guess, truth, source in [
        ("verdict", verdict, gold.verdict, dev.source),
        ("emotion", emotion, gold.emotion, dev.source),
        ("sides", sides, gold.sides, of_token),
    ]:
        known = (truth.any(dim=1) & guess.any(dim=1)).numpy()
        right = truth.gather(1, guess.argmax(1, True))[:, 0].numpy() > 0
        if guess.any():
            scores[task] = {own: right[known & (source == own)].mean() for own in np.unique(source[known])}
    if inside.any():
        opens = np.roll(dev.clause_ends[dev.ids], 1)
        opens[dev.start] = True
        found, true = (
            set(zip(of_token[marked], opens.cumsum()[marked], strict=True))
            for marked in (
                (inside * sides[:, NEGATIVE] > _COMPLAINT).numpy(),
                _complaints(dev) & sides.any(dim=1).numpy(),
            )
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
