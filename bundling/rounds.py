"""The build for a CPU: go on training the bundled `accurate` on every task, in a few rounds, and keep `fast`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from baobian.model.folder import load_tokeniser, open_folder
from baobian.model.heads import TOPIC_WIDTH
from baobian.nn.heads import MultiTaskClassifier
from baobian.text.subwords import FILE, SubwordTokeniser
from baobian.training.quantise import encode_rows, read_weights
from bundling.batches import Batches, on_device, whole
from bundling.dataset import Dataset
from bundling.mix import SEED
from bundling.networks import open_encoder
from bundling.supervised import Schedule, train_on_labels
from bundling.wording import Wording

_CPU = torch.device("cpu")
_TABLE = "network.embed.words.weight"
_FROZEN_LAYERS = 5
_WORDING_TEXTS, _WORDING_LENGTH = 1_500, 48
_RIDGE = 1e-3


class Round(NamedTuple):
    """`epochs` are by source. The project's own labels may have `longest_own` tokens, and other texts `longest`."""

    schedule: Schedule
    longest_own: int
    longest: int
    epochs: dict[str, float]


ROUNDS = (
    Round(
        Schedule(batch_tokens=900, rate=1.6e-4, head_rate=2e-3, styles=False, seed=0),
        70,
        70,
        {"labels/zh": 1, "labels/en": 1, "phrases": 0.35, "teaching/zh": 0.02, "teaching/en": 0.015}
        | {"en/mams": 0.12, "en/semeval14_restaurant": 0.25, "en/semeval14_laptop": 0.25}
        | {"zh/smp_emotion6": 0.015, "en/goemotions": 0.015},
    ),
    Round(
        Schedule(batch_tokens=1_200, rate=1.3e-4, head_rate=1e-3, styles=False, seed=1),
        150,
        60,
        {"labels/zh": 1.1, "labels/en": 1.1, "phrases": 0.5, "teaching/zh": 0.15, "teaching/en": 0.12}
        | {"en/mams": 0.4, "en/semeval14_restaurant": 0.8, "en/semeval14_laptop": 1}
        | {"zh/smp_emotion6": 0.14, "en/goemotions": 0.15}
        | {"zh/nlpcc_weibo": 0.15, "zh/smp_weibo": 0.07, "zh/waimai": 0.05, "en/sentfin": 0.7, "en/senti4sd": 0.25}
        | {"en/dynasent": 0.5, "en/sst2": 0.04, "en/tweets": 0.04, "en/cebab": 0.1}
        | {"zh/zhijiang_makeup": 0.15, "en/acos_laptop": 0.3, "en/memd_restaurant": 0.2},
    ),
)


def train_rounds(work: Path, start: Path) -> None:
    """Write accurate.pt and fast.onnx, from the networks of the model folder `start`. Each round is kept."""
    torch.set_flush_denormal(True)
    train, published = Dataset.load(work / "train.npz"), open_encoder(work / "small.pt")[0].eval()
    network, config = open_encoder(work / "small.pt")
    stored = read_weights(onnx.load(start / "accurate.onnx"))
    weights = {name.removeprefix("network."): torch.tensor(own) for name, own in stored.items() if name != _TABLE}
    network.load_state_dict(weights, strict=False)  # the table is frozen, so the published one still fits
    network.embed.requires_grad_(False)
    network.encode.freeze(_FROZEN_LAYERS)
    for number, each in enumerate(ROUNDS, 1):
        if (kept := work / f"round-{number}.pt").exists():
            network.load_state_dict(torch.load(kept)["weights"])
        else:
            train_on_labels(network, published, train, _epochs(train, each), each.schedule)
            torch.save({"config": config, "weights": network.state_dict()}, kept)
    _fit_wording(network.eval(), published, train)
    onnx.save(_with_vocabulary(start, work), work / "fast.onnx")
    torch.save({"config": config, "weights": network.state_dict()}, work / "accurate.pt")


def _epochs(train: Dataset, settings: Round) -> np.ndarray:
    epochs = np.array([settings.epochs.get(name, 0) for name in train.names], "f4")[train.source]
    is_own = np.char.startswith(train.names, "labels/")[train.source]
    return epochs * (train.length <= np.where(is_own, settings.longest_own, settings.longest))


@torch.no_grad()
def _fit_wording(network: MultiTaskClassifier, published: MultiTaskClassifier, train: Dataset) -> None:
    """Ridge regression from the finished states, which is cheaper than asking the published encoder each step."""
    rng = np.random.default_rng(SEED)
    own = np.char.startswith(train.names, "labels/") | (train.names == "phrases")
    texts = rng.permutation(np.flatnonzero(own[train.source] & (train.length <= _WORDING_LENGTH)))[:_WORDING_TEXTS]
    batches = list(Batches(on_device(train, _CPU), whole(train, texts), 2_000, rng))
    wording, inputs, targets = Wording(published, train, batches[:8]), [], []
    for batch in batches:
        vectors, known = wording(batch.tokens, batch.mask)
        inputs.append(network.encode(network.embed(batch.tokens), batch.mask)[known])
        targets.append(vectors[known])
    x, y = torch.nn.functional.pad(torch.cat(inputs), (0, 1), value=1).double(), torch.cat(targets).double()
    solution = torch.linalg.solve(x.T @ x / len(x) + _RIDGE * torch.eye(x.size(1)), x.T @ y / len(x))
    head = network.heads["about"]
    head.weight[TOPIC_WIDTH:], head.bias[TOPIC_WIDTH:] = solution[:-1].T, solution[-1]


def _with_vocabulary(start: Path, work: Path) -> onnx.ModelProto:
    """`fast`, reading the new pieces. One that it lacks gets the mean of those that it would have read instead."""
    graph, old = onnx.load(start / "fast.onnx"), load_tokeniser(*open_folder(start))
    table, ids = read_weights(graph)[_TABLE], {piece: index for index, piece in enumerate(old.pieces)}
    pieces = SubwordTokeniser(old.settings, (work / FILE).read_text(encoding="utf-8")).pieces
    origins = [[ids[piece]] if piece in ids else old.encode([piece.removeprefix("▁")])[0][:, 0] for piece in pieces]
    codes, scales = encode_rows(np.stack([table[own].mean(axis=0) for own in origins]), 127)
    for tensor in graph.graph.initializer:
        if tensor.name.startswith(_TABLE):
            tensor.CopyFrom(numpy_helper.from_array(codes if tensor.name.endswith("int8") else scales, tensor.name))
    return graph
