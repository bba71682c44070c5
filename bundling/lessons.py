"""What `fast` learns from: labelled and unlabelled texts, with the answers of `accurate`."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from baobian.model.runtime import Graph
from baobian.text.subwords import SubwordTokeniser
from baobian.training.examples import Examples
from baobian.training.splits import duplicate_key
from bundling.corpora import LABELS, NEUTRAL, read_set
from bundling.mix import SEED, SOURCES, as_examples, held_out, join, training_rows
from bundling.stages import TrainedModel

logger = logging.getLogger(__name__)

_MAX_ROWS = {"en/imdb": 9_000, "en/sst5": 40_000, "en/tweets": 36_000}
_LONGEST_ASKED = 56  # tokens; the teacher's time goes further on short texts, and long ones have their labels
_MAX_ASKED = 5_000  # rows of one corpus
_TRIAL_ROWS = 2_500
_NEUTRAL_ODDS = 0.3  # that a two-label corpus gave its label to a neutral text
_SENTENCE_END = re.compile(r"(?<=[.!?]) +|<br />")
_CLAUSE_END = re.compile(r"[，,。！!？?；;] *")


def gather_lessons(data: Path, teacher: TrainedModel, file: Path, *, second_round: bool = False) -> Examples:
    """Asking the teacher takes long, so the lessons are kept in `file`. The second round draws other texts."""
    if not file.exists():
        lessons = join(_lessons(data, teacher.tokeniser, _batched(teacher), second_round))
        ends = np.cumsum([len(ids) for ids in lessons.ids])
        np.savez(file, ids=np.concatenate(lessons.ids), ends=ends, targets=lessons.targets, offsets=lessons.offsets)
    with np.load(file) as kept:
        return Examples(np.split(kept["ids"], kept["ends"][:-1]), kept["targets"], kept["offsets"])


def trial_lessons(data: Path, teacher: TrainedModel) -> Examples:
    asker, samples = _batched(teacher), (training_rows(data, source)[:_TRIAL_ROWS] for source in SOURCES)
    return join(_softened(as_examples(rows, teacher.tokeniser), asker) for rows in samples)


def _batched(teacher: TrainedModel) -> Graph:
    """Short texts run much faster together. That they then sway each other a little does no harm here."""
    return Graph(teacher.graph, replace(teacher.network, batched=True))


def _lessons(data: Path, tokeniser: SubwordTokeniser, teacher: Graph, second_round: bool) -> Iterator[Examples]:
    for source in SOURCES:
        logger.info("Asking the teacher about %s.", source.name)
        rows = training_rows(data, source)[:: -1 if second_round else 1][: _MAX_ROWS.get(source.name)]
        yield from [_softened(as_examples(rows, tokeniser), teacher)] * min(source.repeats, 2)
    for name, texts in _unlabelled(data, tokeniser, np.random.default_rng(SEED + second_round)):
        logger.info("Asking the teacher about %s.", name)
        unseen = (tokeniser.normalise(text) for text in texts if duplicate_key(text) not in held_out(data))
        ids = [ids for ids in tokeniser.encode([text for text in unseen if text]) if len(ids) <= _LONGEST_ASKED]
        yield Examples(
            ids, teacher.probabilities(ids).astype(np.float32), np.zeros((len(ids), len(LABELS.names)), "f4")
        )


def _softened(examples: Examples, teacher: Graph) -> Examples:
    """Average what the teacher believes before seeing a text's label with what it should believe after."""
    asked = np.flatnonzero([len(ids) <= _LONGEST_ASKED for ids in examples.ids])[:_MAX_ASKED]
    if asked.size:
        before, evidence = teacher.probabilities([examples.ids[row] for row in asked]), examples.targets[asked]
        evidence[examples.offsets[asked, NEUTRAL] < 0, NEUTRAL] = _NEUTRAL_ODDS
        after = before * evidence / (before * evidence).sum(axis=1, keepdims=True)
        examples.targets[asked], examples.offsets[asked] = (before + after) / 2, 0
    return examples


def _unlabelled(data: Path, tokeniser: SubwordTokeniser, rng: np.random.Generator) -> Iterator[tuple[str, list[str]]]:
    def sample(texts: Sequence[str], count: int) -> list[str]:
        distinct = list(dict.fromkeys(text for text in texts if len(text) > 1))
        return [distinct[index] for index in rng.permutation(len(distinct))[:count]]

    def parts(name: str, boundary: re.Pattern[str]) -> list[str]:
        source = next(source for source in SOURCES if source.name == name)
        return [part for row in training_rows(data, source) for part in boundary.split(row.text)]

    # The posts' emoticons give their labels away, and would do the teacher's reading for it.
    posts = [re.sub(r"\[\w+\]", "", row.text) for row in read_set(data, "zh/weibo_emoticon", "train")]
    yield "Weibo posts", sample(posts, 8_000)
    yield "clauses of shop reviews", sample(parts("zh/shopping", _CLAUSE_END), 20_000)
    yield "clauses of restaurant reviews", sample(parts("zh/openrice", _CLAUSE_END), 4_000)
    yield "sentences of film reviews", sample(parts("en/imdb", _SENTENCE_END), 9_000)
    yield "sentences of product reviews", sample(parts("en/amazon_stars", _SENTENCE_END), 12_000)
    for name in ("teaching/zh", "teaching/en"):
        clauses = [clause for clause in parts(name, _CLAUSE_END) if clause]
        pairs = [
            f"{clauses[first]}, {clauses[second]}" for first, second in rng.integers(len(clauses), size=(5_000, 2))
        ]
        yield f"clauses of {name}, alone and in random pairs", sample(clauses, 12_000) + pairs
    pieces = tokeniser.pieces
    yield "single words", [piece.removeprefix("▁") for piece in pieces if piece[0] == "▁" or not piece.isascii()]
