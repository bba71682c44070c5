"""`baobian.score`: a table in, the same table out with a verdict on each row."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, TypeVar, Unpack, overload

from baobian.analyzer import Analyzer, as_analyzer
from baobian.aspects import choose_aspects
from baobian.errors import BaobianError, Parameter
from baobian.files import check_not_input
from baobian.progress import Progress
from baobian.reviews import Column, TableLike, TableOptions, open_reviews
from baobian.scoring import ScoreCounts, added_columns, aspect_columns, emotion_columns, score_rows, theme_columns
from baobian.tables.frames import Frame
from baobian.tables.writing import check_output, extend_frame, write_table
from baobian.themes.file import load_themes

FrameT = TypeVar("FrameT", bound=Frame)


class _Options(TypedDict, total=False):
    text: Column | Sequence[Column] | None
    sheet: str | int | None
    encoding: str | None
    model: str | os.PathLike[str] | Analyzer
    parser: str | None
    threads: int | None
    device: str
    aspects: bool
    aspect_set: str | os.PathLike[str] | None
    themes: str | os.PathLike[str] | None
    emotion: bool
    prefix: str
    guard_formulas: bool
    force: bool
    progress: Progress | None


@overload
def score(table: TableLike, output: str | os.PathLike[str], **options: Unpack[_Options]) -> ScoreCounts: ...
@overload
def score(table: FrameT, output: None = None, **options: Unpack[_Options]) -> FrameT: ...
def score(
    table: TableLike,
    output: str | os.PathLike[str] | None = None,
    *,
    text: Column | Sequence[Column] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    model: str | os.PathLike[str] | Analyzer = "balanced",
    parser: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
    aspects: bool = False,
    aspect_set: str | os.PathLike[str] | None = None,
    themes: str | os.PathLike[str] | None = None,
    emotion: bool = False,
    prefix: str = "",
    guard_formulas: bool = True,
    force: bool = False,
    progress: Progress | None = None,
) -> ScoreCounts | Frame:
    """Add `sentiment`, `sentiment_confidence`, `sentiment_score` and `sentiment_flags` to every row of a table.

    Args:
        table: A file's path, or a pandas or polars frame.
        output: A .csv, .tsv, .jsonl, .xlsx or .xlsm file to write. A frame needs none.
        text: The column of texts, by name or by number from 1, or several to join. By default it is found.
        sheet: A workbook's sheet, by name or by number from 1.
        encoding: A text file's encoding. By default it is detected.
        model: A bundled model's name, a model folder, or a loaded `Analyzer`.
        parser: A spaCy pipeline's name or folder, for a model that reads syntax.
        threads: By default, one for each core.
        device: "cpu" or "cuda".
        aspects: Also add a column for each aspect, such as price or delivery.
        aspect_set: A built-in set's name or a TOML file, which implies `aspects`. By default it is chosen to fit.
        themes: A themes file that `report` saved. It adds the themes that a row blames and praises, and their words.
        emotion: Also add `emotion` and `emotion_confidence`.
        prefix: Text to put before the names of the new columns.
        guard_formulas: In CSV and TSV, put an apostrophe before cells that a spreadsheet would run.
        force: Replace `output` if it exists.
        progress: Called with the rows done and the total. It may raise `Cancelled`, and then nothing is written.

    Returns:
        With `output`, the counts of labels and flags. Without it, a new frame of the same kind, whose index, dtypes
        and own columns are as they were.
    """
    if output is not None:
        check_not_input(Path(output), [aspect_set, themes])
        check_output(Path(output), force=force)
    elif isinstance(table, str | os.PathLike):
        raise BaobianError("A file is scored into another file.\nName it with ", Parameter("output"), ".")
    saved = None if themes is None else load_themes(themes)
    model = as_analyzer(model, parser, threads, device)
    reviews = open_reviews(table, TableOptions.of(text=text, sheet=sheet, encoding=encoding))
    extra = [emotion_columns(model)] if emotion else []
    if aspects or aspect_set is not None:
        texts = (review.text for review in reviews if review.text)
        extra.append(aspect_columns(choose_aspects(texts, aspect_set), model))
    if saved is not None:
        extra.append(theme_columns(saved, model))

    columns = added_columns(reviews.table, extra, prefix)
    counts = ScoreCounts(Counter(dict.fromkeys(model.labels, 0)))
    rows = score_rows(reviews, model, extra, counts, progress)
    if output is None:
        return extend_frame(table, columns, rows)
    write_table(reviews.table, Path(output), list(columns), rows, force=force, guard_formulas=guard_formulas)
    return counts
