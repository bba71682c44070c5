"""Train `accurate` on every task, in rounds that are each kept."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from baobian.model.heads import TOPIC_WIDTH
from baobian.nn.heads import MultiTaskClassifier
from bundling.batches import Batches, whole
from bundling.dataset import Dataset
from bundling.loop import Schedule
from bundling.mix import SEED
from bundling.networks import open_encoder, stored_weights
from bundling.supervised import train_on_labels
from bundling.topics import topic_vectors
from bundling.wording import Wording

_FROZEN_LAYERS = 5
_WORDING_TEXTS, _WORDING_LENGTH = 2_500, 48
_RIDGE = 0.01  # of each input's own scale, as word vectors are far shorter than states


class Round(NamedTuple):
    """It reads the part of the mix between the shares `start` and `end`."""

    start: float
    end: float
    schedule: Schedule


ROUNDS = (Round(0, 0.46, Schedule(1, 1)), Round(0.46, 0.74, Schedule(1, 0.6)), Round(0.74, 1, Schedule(0.6, 0)))


def train_rounds(work: Path, start: Path | None) -> None:
    """Write accurate.pt, going on from the encoder of the model folder `start`, or else the published one."""
    train, published = Dataset.load(work / "train.npz"), open_encoder(work / "published.pt")[0].eval()
    network, config = open_encoder(work / "published.pt")
    if start:
        network.load_state_dict(stored_weights(start), strict=False)
    network.embed.requires_grad_(False)
    network.encode.freeze(_FROZEN_LAYERS)
    for number, each in enumerate(ROUNDS, 1):
        if (kept := work / f"round-{number}.pt").exists():
            network.load_state_dict(torch.load(kept)["weights"], strict=False)
        else:
            topics = topic_vectors(train, published, network.eval())
            train_on_labels(network, train, topics, _texts(train, each), each.schedule)
            torch.save({"config": config, "weights": network.state_dict()}, kept)
    _fit_wording(network.eval(), published, train)
    torch.save({"config": config, "weights": network.state_dict()}, work / "accurate.pt")


def _texts(train: Dataset, part: Round) -> NDArray[np.int64]:
    """Each text has its own phase, so that none comes twice before the rest of its source have come once."""
    phases = np.concatenate([np.random.default_rng(SEED).random(size) for size in np.bincount(train.source)])
    before, after = (np.floor(phases + share * train.epochs).astype(int) for share in (part.start, part.end))
    return np.repeat(np.arange(len(phases)), after - before)


@torch.no_grad()
def _fit_wording(network: MultiTaskClassifier, published: MultiTaskClassifier, train: Dataset) -> None:
    """Ridge regression from the finished states and the word vectors, which is cheaper than teaching it each step."""
    rng = np.random.default_rng(SEED)
    own = np.char.startswith(train.names, "labels/") | (train.names == "phrases")
    texts = rng.permutation(np.flatnonzero(own[train.source] & (train.length <= _WORDING_LENGTH)))[:_WORDING_TEXTS]
    batches = list(Batches(train, whole(train, texts), 2_000, rng))
    wording, inputs, targets = Wording(published, train, batches[:8]), [], []
    for batch in batches:
        vectors, known = wording(batch.tokens, batch.mask)
        words = network.embed(batch.tokens)
        inputs.append(torch.cat([network.encode(words, batch.mask), words], dim=2)[known])
        targets.append(vectors[known])
    x, y = torch.nn.functional.pad(torch.cat(inputs), (0, 1), value=1).double(), torch.cat(targets).double()
    gram = x.T @ x
    solution = torch.linalg.solve(gram + _RIDGE * gram.diag().diag(), x.T @ y)
    from_states, from_words = solution[:-1].T.chunk(2, dim=1)
    about, words = network.heads["about"], network.heads["words"]
    about.weight[TOPIC_WIDTH:], about.bias[TOPIC_WIDTH:], words.weight[:] = from_states, solution[-1], from_words
