"""The public corpora, the project's labels and its synthetic sentences, read into one kind of row."""

import csv
import gzip
import hashlib
import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from baobian.model.heads import EMOTIONS
from baobian.tables.labels import LabelSet
from baobian.text.aligned import AlignedText, Offsets
from bundling.dataset import NEGATIVE, NEUTRAL, POSITIVE
from bundling.labelling import LABELS_FOLDER, text_hash

LABELS = LabelSet(("negative", "neutral", "positive"), (-1.0, 0.0, 1.0))
TEACHING = Path(__file__).parent.parent / "teaching"

_TARGETS = {"negative": NEGATIVE, "neutral": NEUTRAL, "positive": POSITIVE}
_TARGETS |= {"1": NEGATIVE, "2": NEGATIVE, "3": NEUTRAL, "4": POSITIVE, "5": POSITIVE}
_EMOTION_NAMES = {name: name for name in EMOTIONS} | {
    **dict.fromkeys(["angry", "disgust"], "anger"),
    **dict.fromkeys(["happy", "happiness", "like"], "joy"),
    "sad": "sadness",
    "neutral": "none",
}
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "`` ": '"', " ''": '"', "` ": "'", "\\": ""}
_ESCAPE = re.compile("|".join(map(re.escape, _BRACKETS)))
_TOKENISERS_SPACE = re.compile(
    r" (?=[,.;:!?)%]|n ?' ?t\b|' ?(?:s|m|d|t|ll|re|ve)\b)|(?<=[($]) |(?<=') (?=(?:s|m|d|t|ll|re|ve)\b)"
)
_DEV_EVERY = 16  # one in this many of the project's labels of real text is kept for tuning


class Annotation(NamedTuple):
    """An opinion. `words` or `term` is None where it is implied, and the last three where a corpus lacks them."""

    words: Offsets | None
    term: Offsets | None
    side: int
    topic: str | None = None
    other: bool | None = None
    harm: bool | None = None


class Row(NamedTuple):
    """A text, with whatever its corpus says of it."""

    text: str
    target: int | None = None
    kind: str = ""
    emotions: tuple[int, ...] = ()
    opinions: tuple[Annotation, ...] | None = None


def read_set(data: Path, name: str, split: str) -> list[Row]:
    """`name` is a folder of `data`, such as zh/waimai; or teaching/ or labels/ and a language."""
    group, _, language = name.partition("/")
    if group == "teaching":
        return [Row(row["text"], _TARGETS[row["label"]], row["kind"]) for row in _teaching_rows(language, split)]
    if group == "labels":
        return _read_labels(data, language, split)
    if (path := data / name / f"{split}.jsonl.gz").exists():
        return [Row(row["text"], opinions=_opinions(row)) for row in _read_jsonl(path)]
    rows = _read_csv(data, name, split)
    if "semeval" in name:
        return list(_given_terms(rows))
    if "emotion" in name and "polarity" not in name:
        named = ((row["text"], row.get("ekman", row["label"]).split("|")) for row in rows)
        return [Row(text, emotions=tuple({EMOTIONS.index(_EMOTION_NAMES[n]) for n in names})) for text, names in named]
    return [Row(row["text"], _TARGETS.get(row.get("label", ""))) for row in rows]


def as_typed(row: Row) -> Row:
    """Undo a corpus's tokenisation: users don't write "does n't" or "-LRB-"."""
    aligned = AlignedText(row.text)
    aligned.replace(_ESCAPE, _BRACKETS.__getitem__)
    aligned.replace(_TOKENISERS_SPACE, "")
    if not row.opinions:
        return row._replace(text=aligned.text)
    origins = [start for start, _ in aligned.to_source((index, index + 1) for index in range(len(aligned.text)))]

    def moved(span: Offsets | None) -> Offsets | None:
        return span and (bisect_left(origins, span[0]), bisect_left(origins, span[1]))

    opinions = tuple(each._replace(words=moved(each.words), term=moved(each.term)) for each in row.opinions)
    return row._replace(text=aligned.text, opinions=opinions)


def _read_csv(data: Path, name: str, split: str) -> list[dict[str, str]]:
    with gzip.open(data / name / f"{split}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _read_jsonl(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def _opinions(row: dict[str, Any], *, own: bool = False) -> tuple[Annotation, ...]:
    """Only the project's own labels have topics of one kind, and marks."""
    return tuple(
        Annotation(
            *(each[key] and tuple(each[key]) for key in ("opinion", "target")),
            _TARGETS[each["polarity"]],
            *((each["category"], "other" in each, "harm" in each) if own else ()),
        )
        for each in row["opinions"]
    )


def _given_terms(rows: Iterable[dict[str, str]]) -> Iterator[Row]:
    by_text = defaultdict(list)
    for row in rows:
        start = int(row["aspect_start"])
        by_text[row["text"]].append(Annotation(None, (start, start + len(row["aspect"])), _TARGETS[row["label"]]))
    return (Row(text, opinions=tuple(opinions)) for text, opinions in by_text.items())


def _read_labels(data: Path, file: str, split: str) -> list[Row]:
    """The labels name each text by its corpus and its hash."""
    labels = _read_jsonl(LABELS_FOLDER / f"{file}.jsonl.gz")
    corpora = {label["corpus"] for label in labels}
    texts = {text_hash(row["text"]): row["text"] for corpus in sorted(corpora) for row in training_rows(data, corpus)}

    def split_of(label: dict[str, Any]) -> str:
        return "train" if int(label["hash"], 16) % _DEV_EVERY or label["corpus"].startswith("teaching/") else "dev"

    return [
        Row(texts[label["hash"]], _TARGETS[label["verdict"]], opinions=_opinions(label, own=True))
        for label in labels
        if label["hash"] in texts and split in ("all", split_of(label))
    ]


def training_rows(data: Path, corpus: str) -> list[dict[str, str]]:
    """The rows that may be labelled, as their file has them. A corpus that `data` lacks has none."""
    group, _, language = corpus.partition("/")
    if group == "teaching":
        return _teaching_rows(language, "train")
    return _read_csv(data, corpus, "train") if (data / corpus).exists() else []


def _teaching_rows(language: str, split: str) -> list[dict[str, str]]:
    """Each has its file's name as `domain`."""
    rows = []
    for path in sorted((TEACHING / language).glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows += [row | {"domain": path.stem} for row in csv.DictReader(file)]
    return [row for row in rows if teaching_split(row["group"]) == split]


def teaching_split(group: str) -> str:
    """A tenth of the groups is set aside as the test split, and a twentieth is for tuning."""
    number = int(hashlib.sha1(group.encode()).hexdigest(), 16) % 20
    return "test" if number < 2 else "dev" if number == 2 else "train"
