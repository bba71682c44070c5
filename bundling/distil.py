"""Train `fast`: on the corpora's labels, then on what `accurate` makes of varied text, and last when to defer to it."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from baobian.model.runtime import Graph
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.student import DeferringStudent, Student
from baobian.text.subwords import FILE, SubwordTokeniser
from bundling.batches import Batch, Batches, Excerpts, augmented, repeated, whole
from bundling.dataset import N_LABELS, UNKNOWN, Dataset
from bundling.loop import WORKERS, Schedule, fit
from bundling.mix import SEED
from bundling.networks import binary_cross_entropy, cross_entropy, principal_axes
from bundling.prepare import TEXT
from bundling.targets import Targets

FAST, FAST_WIDTH = Student(), 96
TAUGHT_TOKENS, DEFERRAL_TOKENS = 1_000_000, 400_000  # that `accurate` reads, for the second and the third stage
BATCH_TOKENS = 10_000

_RATE, _PAIR_RATE = 3e-3, 1.5e-3
_VECTOR_SPREAD = 0.3
_DROPPED_TOKENS, _UNKNOWN_TOKEN = 0.05, 3
_HELD_OUT = 16  # `fast` never learns one text in this many, so that its deferral head sees it on unfamiliar text
_UNLABELLED_WEIGHT = 4  # of a text that has no verdict, in being chosen for `accurate` to read
_SHORT = 30  # tokens. A longer text is chosen less often, as it costs more and teaches as little.
_TAUGHT_PASSES, _DEFERRAL_PASSES = 4, 4
_ENGLISH_LEEWAY = 1.0  # `fast` gains more from help in English, where it may also ask more often
_REPLAY = 0.2  # of the first stage, in the second


def build_fast(pieces: int) -> DeferringStudent:
    return DeferringStudent(FAST, TokenEmbedding({"words": pieces}, FAST_WIDTH), N_LABELS)


def train_fast(work: Path, accurate: Graph) -> None:
    """Write fast.pt. The first stage, and what `accurate` answers, are kept."""
    train, rng = Dataset.load(work / "train.npz"), np.random.default_rng(SEED)
    gold, fast = Targets.of(train), _new_fast(torch.load(work / "published.pt")["weights"]["embed.words.weight"])
    held_out = np.add.reduceat(train.ids.astype(np.int64), train.start) % _HELD_OUT == 0  # by content, so twins agree
    passes = train.passes * (train.verdict != UNKNOWN) * ~held_out

    def from_labels() -> dict[str, Tensor]:
        texts = repeated(passes, np.random.default_rng(SEED))
        _learn(fast, train, whole(train, texts), gold.verdict[texts], gold.offsets[texts], Schedule(1, 0.2))
        return fast.state_dict()

    fast.load_state_dict(_kept(work / "fast-labels.pt", from_labels))
    varied = augmented(train, _varied(train, ~held_out, rng), rng).first(TAUGHT_TOKENS)
    unfamiliar = whole(train, _varied(train, held_out, rng)).first(DEFERRAL_TOKENS)
    taught, beliefs = _kept(work / "taught.pt", lambda: [_ask(accurate, train, each) for each in (varied, unfamiliar)])

    replay = repeated(_REPLAY * passes, rng)
    excerpts = Excerpts(*map(np.concatenate, zip(whole(train, replay), *[varied] * _TAUGHT_PASSES, strict=True)))
    targets = torch.cat([gold.verdict[replay], *[taught] * _TAUGHT_PASSES])
    offsets = torch.cat([gold.offsets[replay], *[torch.zeros_like(taught)] * _TAUGHT_PASSES])
    _learn(fast, train, excerpts, targets, offsets, Schedule(0.6, 0))
    _learn_deferral(fast, train, unfamiliar, beliefs)
    _favour_english(fast, work)
    torch.save(fast.state_dict(), work / "fast.pt")


def _new_fast(table: Tensor) -> DeferringStudent:
    """Its word vectors start as the main directions of the encoder's."""
    torch.manual_seed(SEED)
    centred = normalize(table - table.mean(dim=0), dim=1)
    reduced = centred @ principal_axes(centred, FAST_WIDTH)
    fast = build_fast(len(table))
    fast.embed.words.weight.data.copy_(reduced * _VECTOR_SPREAD / reduced.std())
    return fast


def _kept(path: Path, make: Callable[[], object]) -> object:
    if not path.exists():
        torch.save(make(), path)
    return torch.load(path)


def _varied(train: Dataset, among: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.int64]:
    """Texts in a random order that favours small sources, short texts and unlabelled ones."""
    weights = np.bincount(train.source)[train.source] ** -0.5 * np.minimum(1, _SHORT / train.length)
    weights *= np.where(train.verdict == UNKNOWN, _UNLABELLED_WEIGHT, 1)
    texts = np.flatnonzero(among)
    return texts[np.argsort(rng.exponential(1 / weights[texts]))]


def _ask(accurate: Graph, train: Dataset, excerpts: Excerpts) -> Tensor:
    return torch.from_numpy(accurate.probabilities(excerpts.tokens(train), WORKERS)).float()


def _learn(
    fast: DeferringStudent, train: Dataset, excerpts: Excerpts, targets: Tensor, offsets: Tensor, schedule: Schedule
) -> None:
    """`targets` and `offsets` have a row for each excerpt."""

    def losses(batch: Batch) -> dict[str, Tensor]:
        tokens = batch.tokens.masked_fill(torch.rand(batch.tokens.shape) < _DROPPED_TOKENS, _UNKNOWN_TOKEN)
        return {"verdict": cross_entropy(fast(tokens, batch.mask) + offsets[batch.text], targets[batch.text]).mean()}

    rest = [each for name, each in fast.train().named_parameters() if not name.startswith(("pairs.", "heads."))]
    batches = Batches(train, excerpts.numbered(), BATCH_TOKENS, np.random.default_rng(SEED))
    fit([([fast.pairs.weight], _PAIR_RATE), (rest, _RATE)], batches, losses, schedule)


def _learn_deferral(fast: DeferringStudent, train: Dataset, excerpts: Excerpts, beliefs: Tensor) -> None:
    """The head learns the regret: by the account of `accurate`, the accuracy lost by keeping the label of `fast`."""

    def losses(batch: Batch) -> dict[str, Tensor]:
        outputs, belief = fast.outputs(batch.tokens, batch.mask), beliefs[batch.text]
        regret = belief.amax(dim=1) - belief.gather(1, outputs["logits"].argmax(dim=1, keepdim=True))[:, 0]
        return {"deferral": binary_cross_entropy(outputs["deferral"][:, 0], regret).mean()}

    fast.eval().requires_grad_(False)
    learnt = [each.requires_grad_() for name in ("deferral", "risk") for each in fast.heads[name].parameters()]
    repeats = Excerpts(*map(np.concatenate, zip(*[excerpts.numbered()] * _DEFERRAL_PASSES, strict=True)))
    batches = Batches(train, repeats, BATCH_TOKENS // 5, np.random.default_rng(SEED))
    fit([(learnt, _RATE)], batches, losses, Schedule(1, 0))


def _favour_english(fast: DeferringStudent, work: Path) -> None:
    pieces = SubwordTokeniser(TEXT, (work / FILE).read_text(encoding="utf-8")).pieces
    fast.heads["leeway"].weight.data[[bool(re.search("[a-z]", piece)) for piece in pieces]] = _ENGLISH_LEEWAY
