"""A table in, the same table out with a verdict on each row."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from baobian.analyzer import Analyzer
from baobian.aspects import AspectSet, find_aspects, verdicts
from baobian.errors import BaobianError
from baobian.formatting import listed, pluralize, sanitize
from baobian.prediction import Prediction
from baobian.reviews import Review, Reviews
from baobian.tables.cells import Cell
from baobian.tables.table import Extended, Kind, Row
from baobian.tables.writing import write_table

VERDICT_COLUMNS = ("sentiment", "sentiment_confidence", "sentiment_score", "sentiment_flags")
DECIMALS = 6

_BATCH_ROWS = 4096
_BATCH_CELLS = 200_000
_BATCH_CHARACTERS = 1_000_000


@dataclass(frozen=True, slots=True)
class Columns:
    """Columns to add after the verdict. `fill` takes texts that were scored, and gives each a cell for every name."""

    names: tuple[str, ...]
    fill: Callable[[list[str]], Iterable[Sequence[Cell]]]


@dataclass(slots=True)
class Tally:
    """What a run met. As text, it is the run's last line."""

    labels: Counter[str]
    flags: Counter[str] = field(default_factory=Counter)
    rows: int = 0

    def __str__(self) -> str:
        labels = ", ".join(f"{count:,} {sanitize(label)}" for label, count in self.labels.items())
        flags = ", ".join(f"{count:,} {flag}" for flag, count in self.flags.most_common())
        summary = f"Scored {self.labels.total():,} of {pluralize(self.rows, 'row')}: {labels}."
        return f"{summary} Flagged: {flags}." if flags else summary


def score_table(
    reviews: Reviews,
    analyzer: Analyzer,
    output: Path,
    *,
    extra: Sequence[Columns] = (),
    prefix: str = "",
    force: bool = False,
    guard_formulas: bool = True,
    advance: Callable[[int], None] = lambda rows: None,
) -> Tally:
    """Write every row to `output` with its verdict and the `extra` columns. `advance` hears of each batch's size."""
    table = reviews.table
    names = [prefix + name for name in (*VERDICT_COLUMNS, *(name for columns in extra for name in columns.names))]
    if taken := [name for name in names if name in map(str.strip, table.columns)]:
        raise BaobianError(
            f"{table.path} already has {listed(taken)}.\n"
            f"Give the new columns other names with --prefix, as in --prefix new_{sanitize(prefix)}"
        )
    tally = Tally(Counter(dict.fromkeys(analyzer.labels, 0)))

    def scored() -> Iterator[Extended]:
        for batch in _batches(reviews):
            yield from _score_batch(batch, analyzer, extra, tally)
            advance(len(batch))

    write_table(table, output, names, scored(), force=force, guard_formulas=guard_formulas)
    return tally


def aspect_columns(aspect_set: AspectSet, analyzer: Analyzer) -> Columns:
    """A column for each aspect, which holds its label where a text mentions it."""

    def fill(texts: list[str]) -> Iterator[list[Cell]]:
        for judged in map(verdicts, find_aspects(texts, aspect_set, analyzer.predict_many)):
            yield [judged[key].prediction.label if key in judged else None for key in aspect_set.keys]

    return Columns(tuple(f"aspect_{key}" for key in aspect_set.keys), fill)


def _batches(reviews: Reviews) -> Iterator[list[Review]]:
    """Bounded in rows, cells and characters, so that neither a wide table nor long texts fill memory."""
    most_rows = min(_BATCH_ROWS, _BATCH_CELLS // len(reviews.table.columns))
    batch: list[Review] = []
    characters = 0
    for review in reviews:
        batch.append(review)
        characters += sum(len(cell) for cell in review.row.cells if isinstance(cell, str))
        if len(batch) >= most_rows or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    yield batch


def _score_batch(batch: list[Review], analyzer: Analyzer, extra: Sequence[Columns], tally: Tally) -> Iterator[Extended]:
    texts = list(dict.fromkeys(text for _, text in batch if text is not None))
    predictions: dict[str | None, Prediction] = dict(zip(texts, analyzer.predict_many(texts), strict=True))
    predictions[None] = Prediction()
    scored = [text for text in texts if predictions[text].label is not None]
    fills: list[dict[str | None, Sequence[Cell]]] = [dict(zip(scored, c.fill(scored), strict=True)) for c in extra]

    for row, text in batch:
        prediction = predictions[text]
        flags = (*prediction.flags, *_row_flags(row))
        tally.rows += row.kind is not Kind.GAP
        for flag in flags:
            tally.flags[flag] += 1
        if prediction.label is not None:
            tally.labels[prediction.label] += 1
        added: list[Cell] = [prediction.label, _rounded(prediction.confidence), _rounded(prediction.score)]
        added.append(",".join(flags))
        for columns, fill in zip(extra, fills, strict=True):
            added.extend(fill.get(text, [None] * len(columns.names)))
        yield row, added


def _row_flags(row: Row) -> tuple[str, ...]:
    if row.damaged:
        return ("damaged",)
    return ("header",) if row.kind is Kind.HEADER else ()


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, DECIMALS)
