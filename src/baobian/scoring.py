"""The cells that scoring adds to each row of a table: a verdict, and any further columns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat

from baobian.analyzer import Analyzer
from baobian.aspects import AspectSet, find_aspects, verdicts
from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, pluralize, sanitize
from baobian.opinions.reader import Reading
from baobian.prediction import Prediction
from baobian.progress import Progress
from baobian.reviews import Review, Reviews
from baobian.tables.cells import Cell
from baobian.tables.table import Extended, Kind, Row, Table
from baobian.text.scripts import main_language
from baobian.themes import Opinions, Themes
from baobian.themes.matching import match, with_vectors
from baobian.themes.space import NONE
from baobian.themes.theme import counted_as

VERDICT_COLUMNS = ("sentiment", "sentiment_confidence", "sentiment_score", "sentiment_flags")
DECIMALS = 6

_VERDICT_TYPES = dict(zip(VERDICT_COLUMNS, (str, float, float, str), strict=True))
_BATCH_ROWS = 4096
_BATCH_CELLS = 200_000
_BATCH_CHARACTERS = 1_000_000


@dataclass(frozen=True, slots=True)
class Columns:
    """Columns to add after the verdict.

    Attributes:
        types: Each column's name, with `str` or `float`.
        fill: Takes the texts that were scored, with their readings, and gives each a cell for every column.
    """

    types: Mapping[str, type]
    fill: Callable[[Mapping[str, Reading]], Iterable[Sequence[Cell]]]


@dataclass(slots=True)
class ScoreCounts:
    """What `score` met in a table. As text, it is the command's last line.

    Attributes:
        labels: How many rows got each of the model's labels.
        flags: How many rows got each flag.
        rows: All rows, scored or not.
    """

    labels: Counter[str]
    flags: Counter[str] = field(default_factory=Counter)
    rows: int = 0

    @property
    def scored(self) -> int:
        """The rows that got a label."""
        return self.labels.total()

    def __str__(self) -> str:
        labels = ", ".join(f"{count:,} {sanitize(label)}" for label, count in self.labels.items())
        flags = ", ".join(f"{count:,} {flag}" for flag, count in self.flags.most_common())
        summary = f"Scored {self.scored:,} of {pluralize(self.rows, 'row')}: {labels}."
        return f"{summary} Flagged: {flags}." if flags else summary


def aspect_columns(aspect_set: AspectSet, analyzer: Analyzer) -> Columns:
    """A column for each aspect, which holds its label where a text mentions it."""

    def fill(readings: Mapping[str, Reading]) -> Iterator[list[Cell]]:
        for text, reading in readings.items():
            judged = verdicts(find_aspects(text, reading, aspect_set, analyzer.reader))
            yield [judged[key].prediction.label if key in judged else None for key in aspect_set.keys]

    return Columns({f"aspect_{key}": str for key in aspect_set.keys}, fill)


def theme_columns(themes: Themes, analyzer: Analyzer) -> Columns:
    """The themes that a text blames and praises, and in the same order its words on each."""
    themes = with_vectors(themes, analyzer.reader.embed)
    counted = counted_as(themes)
    language = main_language(example for theme in themes for example in theme.examples)  # one name in every row

    def fill(readings: Mapping[str, Reading]) -> Iterator[list[Cell]]:
        findings = [(row, text, each) for row, text in enumerate(readings) for each in readings[text].findings]
        opinions = Opinions.of([each for each in findings if not each[2].is_about_other])
        found = counted[match(opinions, themes)]
        words: dict[tuple[int, int], dict[str, list[str]]] = defaultdict(dict)
        for row, side, theme, phrase in zip(opinions.review, opinions.side, found, opinions.phrase, strict=True):
            if theme != NONE:
                words[row, side].setdefault(themes[theme].name(language), []).append(phrase)
        for row in range(len(readings)):
            sides = words[row, -1], words[row, 1]
            yield ["; ".join(parts) or None for said in sides for parts in (said, map(" / ".join, said.values()))]

    return Columns(dict.fromkeys(("complaint_themes", "complaint_words", "praise_themes", "praise_words"), str), fill)


def emotion_columns(analyzer: Analyzer) -> Columns:
    def fill(readings: Mapping[str, Reading]) -> Iterator[list[Cell]]:
        return ([each.label, _rounded(each.confidence)] for each in map(analyzer.reader.emotion, readings.values()))

    return Columns({"emotion": str, "emotion_confidence": float}, fill)


def added_columns(table: Table, extra: Sequence[Columns], prefix: str) -> dict[str, type]:
    """The name and type of every new column. None may take a name that the table has."""
    groups = [_VERDICT_TYPES, *(columns.types for columns in extra)]
    added = {prefix + name: kind for group in groups for name, kind in group.items()}
    if taken := [name for name in added if name in map(str.strip, table.columns)]:
        raise BaobianError(
            f"{table} already has {listed(taken)}.\nGive the new columns other names, as with ",
            Parameter("prefix", f"new_{sanitize(prefix)}"),
            ".",
        )
    return added


def score_rows(
    reviews: Reviews, analyzer: Analyzer, extra: Sequence[Columns], counts: ScoreCounts, progress: Progress | None
) -> Iterator[Extended]:
    """Stream every row with its new cells, and add it to `counts`."""
    done, total = 0, len(reviews.table)
    if progress:
        progress(done, total)
    for batch in _batches(reviews):
        yield from _score_batch(batch, analyzer, extra, counts)
        done += len(batch)
        if progress:
            progress(done, total)


def _batches(reviews: Reviews) -> Iterator[list[Review]]:
    """Bounded in rows, cells and characters, so that neither a wide table nor long texts fill memory."""
    max_rows = min(_BATCH_ROWS, _BATCH_CELLS // len(reviews.table.columns))
    batch: list[Review] = []
    characters = 0
    for review in reviews:
        batch.append(review)
        characters += sum(len(cell) for cell in review.row.cells if isinstance(cell, str))
        if len(batch) >= max_rows or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _score_batch(
    batch: list[Review], analyzer: Analyzer, extra: Sequence[Columns], counts: ScoreCounts
) -> Iterator[Extended]:
    texts = list(dict.fromkeys(text for _, text in batch if text is not None))
    results = analyzer.read_many(texts) if extra else zip(analyzer.predict_many(texts), repeat(Reading()))
    predictions: dict[str | None, Prediction] = {None: Prediction()}
    scored = {}
    for source, (prediction, reading) in zip(texts, results, strict=True):
        predictions[source] = prediction
        if prediction.label is not None:
            scored[source] = reading
    fills: list[dict[str | None, Sequence[Cell]]] = [dict(zip(scored, c.fill(scored), strict=True)) for c in extra]

    for row, text in batch:
        prediction = predictions[text]
        flags = dict.fromkeys((*prediction.flags, *_row_flags(row)))
        counts.rows += row.kind is not Kind.GAP
        for flag in flags:
            counts.flags[flag] += 1
        if prediction.label is not None:
            counts.labels[prediction.label] += 1
        added: list[Cell] = [prediction.label, _rounded(prediction.confidence), _rounded(prediction.score)]
        added.append(",".join(flags))
        for columns, fill in zip(extra, fills, strict=True):
            added.extend(fill.get(text, [None] * len(columns.types)))
        yield row, added


def _row_flags(row: Row) -> tuple[str, ...]:
    if row.damaged:
        return ("damaged",)
    return ("header",) if row.kind is Kind.HEADER else ()


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, DECIMALS)
