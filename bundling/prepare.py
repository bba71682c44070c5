"""The first stage: a tokeniser, the tokenised corpora, and the published encoder with its table pruned."""

import logging
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from baobian.nn.pretrained import strip_ends
from baobian.text.aligned import Offsets
from baobian.text.normalise import normalise
from baobian.text.settings import TextSettings
from baobian.text.subwords import FILE, SubwordTokeniser
from bundling.corpora import Annotation, Row, as_typed, read_set
from bundling.dataset import OPINION_COLUMNS, UNKNOWN, Dataset
from bundling.mix import OTHER_DEV, PHRASES, SEED, SOURCES, TRAINED_ON, UNSEEN, UNSEEN_OPINIONS, VERDICT_DEV, Source
from bundling.networks import stored_weights
from bundling.vocabulary import prune, pruned_table

logger = logging.getLogger(__name__)

# Lower case nearly halves the English pieces, and SHOUTING is then spelt like any other text.
TEXT = TextSettings(tokeniser="subwords", lowercase=True)

_PUNCTUATION = re.compile(r"[\W_]+")
_CLAUSE_END = re.compile(r"[,.!?;。]$")
_EMOTICON = re.compile(r"\[\w+\]")
_DEV_ROWS = 1_200
_LEFT_TOKENISED = 0.25  # of a tokenised corpus's rows, since its own test split is written so
_START_AND_END = [0, 2]


def prepare(data: Path, work: Path, encoder: str, start: Path | None) -> None:
    """`encoder` names a Hugging Face model. The vocabulary is that of `start`, or else is cut from the encoder's."""
    held_out = {_key(row.text) for name, split in _held_out_splits(data) for row in read_set(data, name, split)}
    train = {source: list(_training_rows(data, source, held_out)) for source in SOURCES}
    dev = {
        Source(name, 0): shuffled(read_set(data, name, "dev"))[:_DEV_ROWS] for name in VERDICT_DEV + UNSEEN + OTHER_DEV
    }
    logger.info("Read %d texts.", sum(map(len, train.values())))

    torch.manual_seed(SEED)
    body = AutoModel.from_pretrained(encoder, dtype=torch.float32)
    if start:
        tokeniser = SubwordTokeniser(TEXT, (start / FILE).read_text(encoding="utf-8"))
        table = stored_weights(start)["embed.words.weight"]
    else:
        published = SubwordTokeniser(TEXT, AutoTokenizer.from_pretrained(encoder).backend_tokenizer.to_str())
        tokeniser, origins = prune(published, [_normalised(row.text) for rows in train.values() for row in rows])
        table = pruned_table(body.get_input_embeddings().weight.detach(), origins)
    work.mkdir(parents=True, exist_ok=True)
    (work / FILE).write_bytes(tokeniser.files()[FILE])
    torch.save(_with_table(body, table), work / "published.pt")
    _tokenise(dev, tokeniser).save(work / "dev.npz")
    _tokenise(train, tokeniser).save(work / "train.npz")


def shuffled(rows: Sequence[Row]) -> list[Row]:
    return [rows[index] for index in np.random.default_rng(SEED).permutation(len(rows))]


def _held_out_splits(data: Path) -> Iterator[tuple[str, str]]:
    for name in TRAINED_ON + UNSEEN + UNSEEN_OPINIONS:
        for split in ("dev", "test"):
            if name.startswith(("labels/", "teaching/")) or any((data / name).glob(f"{split}.*")):
                yield name, split


@cache
def _normalised(text: str) -> str:
    return normalise(text, TEXT).text


def _key(text: str) -> str:
    """Equal for texts that differ only in script, case, spacing or punctuation."""
    return _PUNCTUATION.sub("", re.sub("-[LR]RB-", "", _normalised(text)).lower())


def _training_rows(data: Path, source: Source, held_out: set[str]) -> Iterator[Row]:
    rng = random.Random(SEED)
    for row in read_set(data, source.name, source.split):
        if not _normalised(row.text) or _key(row.text) in held_out:
            continue
        if source.name == "zh/weibo_emoticon" and rng.random() < 0.5:  # they would do all the reading
            row = Row(_EMOTICON.sub("", row.text))
        if source.tokenised and rng.random() > _LEFT_TOKENISED:
            row = as_typed(row)
        if _normalised(row.text):
            yield row if source.epochs or source.passes else Row(row.text)


def _tokenise(corpora: dict[Source, list[Row]], tokeniser: SubwordTokeniser) -> Dataset:
    corpora = _with_verdicts(corpora) | {PHRASES: _phrases(corpora)}
    texts = [(number, source, row) for number, (source, rows) in enumerate(corpora.items()) for row in rows]
    ids = tokeniser.encode([_normalised(row.text) for *_, row in texts])
    phrases = {row.text: index for index, (_, source, row) in enumerate(texts) if source.name == "phrases"}
    opinions = [
        (index, *columns)
        for index, (*_, row) in enumerate(texts)
        for columns in _opinion_columns(row, tokeniser, phrases)
    ]
    return Dataset(
        names=np.array([source.name for source in corpora]),
        ids=np.concatenate(ids)[:, 0].astype(np.uint16),
        clause_ends=np.array([bool(_CLAUSE_END.search(piece)) for piece in tokeniser.pieces]),
        source=np.array([number for number, *_ in texts], np.uint8),
        length=np.array(list(map(len, ids)), np.int32),
        verdict=np.array([UNKNOWN if row.target is None else row.target for *_, row in texts], np.int8),
        emotions=np.array([sum(1 << emotion for emotion in row.emotions) for *_, row in texts], np.uint8),
        complete=np.array([row.opinions is not None and all(o.words for o in row.opinions) for *_, row in texts]),
        epochs=np.array([source.epochs for _, source, _ in texts], "f4"),
        passes=np.array([source.passes for _, source, _ in texts], "f4"),
        opinions=np.array(opinions, np.int32).reshape(-1, len(OPINION_COLUMNS)),
    )


def _with_verdicts(corpora: dict[Source, list[Row]]) -> dict[Source, list[Row]]:
    """An emotion corpus gets the verdicts of its twin, so that one reading of a text teaches both."""
    twins = [rows for source, rows in corpora.items() if source.name in ("zh/smp_weibo", "en/goemotions_polarity")]
    verdicts = {row.text: row.target for rows in twins for row in rows}
    return {
        source: [row._replace(target=verdicts.get(row.text)) if row.emotions else row for row in rows]
        for source, rows in corpora.items()
    }


def _phrases(corpora: dict[Source, list[Row]]) -> list[Row]:
    """Topics' names, and terms, as texts of their own, each about its commonest topic."""
    topics: dict[str, Counter[str]] = {}
    for row in (row for rows in corpora.values() for row in rows):
        for opinion in row.opinions or ():
            for phrase in (opinion.topic, _term(row, opinion)) if opinion.topic else ():
                topics.setdefault(phrase, Counter())[opinion.topic] += 1
    return [
        Row(phrase, opinions=(Annotation(None, (0, len(phrase)), UNKNOWN, counts.most_common(1)[0][0]),))
        for phrase, counts in topics.items()
        if _normalised(phrase)
    ]


def _term(row: Row, opinion: Annotation) -> str:
    return row.text[slice(*opinion.term)].lower() if opinion.term else ""


def _opinion_columns(row: Row, tokeniser: SubwordTokeniser, phrases: dict[str, int]) -> Iterator[tuple[int, ...]]:
    tokens = tokeniser.tokens(row.text) if row.opinions else []

    def in_tokens(span: Offsets | None) -> tuple[int, int]:
        inside = span and [index for index, token in enumerate(tokens) if token.start < span[1] and token.end > span[0]]
        return (inside[0], inside[-1] + 1) if inside else (0, 0)

    for each in row.opinions or ():
        marks = (UNKNOWN,) * 3 if each.harm is None else (bool(each.topic), each.other, each.harm)
        about = (phrases.get(phrase or "", UNKNOWN) for phrase in (each.topic, _term(row, each)))
        yield (*in_tokens(each.words), *in_tokens(each.term), each.side, *marks, *about)


def _with_table(body: PreTrainedModel, table: torch.Tensor) -> dict[str, object]:
    marks = body.get_input_embeddings().weight.detach()[_START_AND_END]
    weights = {f"encode.body.{key}": weight for key, weight in strip_ends(body).state_dict().items()}
    weights |= {"embed.words.weight": table, "encode.marks": marks}
    config = {key: value for key, value in body.config.to_diff_dict().items() if not key.startswith("_")}
    return {"config": config, "weights": weights}
