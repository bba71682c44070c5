"""`baobian score`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import baobian
from baobian.cli.options import (
    DEFAULT_MODEL,
    AspectSetOption,
    AspectsOption,
    DeviceOption,
    EmotionOption,
    EncodingOption,
    ForceOption,
    GuardFormulasOption,
    ModelOption,
    ParserOption,
    SheetOption,
    TextOption,
    ThreadsOption,
)
from baobian.cli.progress import progress_bar

log = logging.getLogger(__name__)


def score(
    file: Annotated[Path, Argument(metavar="FILE", help="CSV, TSV, XLSX, XLS, JSON, Parquet or plain lines.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="A .csv, .tsv, .jsonl or .xlsx to write.")],
    text: TextOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    model: ModelOption = DEFAULT_MODEL,
    parser: ParserOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
    aspects: AspectsOption = False,
    aspect_set: AspectSetOption = None,
    themes: Annotated[
        Path | None, Option(metavar="FILE", help="Add each row's themes from a themes file, and their words.")
    ] = None,
    emotion: EmotionOption = False,
    prefix: Annotated[str, Option(metavar="TEXT", help="Put this before the names of the new columns.")] = "",
    guard_formulas: GuardFormulasOption = True,
    force: ForceOption = False,
) -> None:
    """Return a table of reviews with a verdict on each row."""
    with progress_bar("Scoring") as progress:
        counts = baobian.score(
            file,
            output,
            text=text,
            sheet=sheet,
            encoding=encoding,
            model=model,
            parser=parser,
            threads=threads,
            device=device,
            aspects=aspects,
            aspect_set=aspect_set,
            themes=themes,
            emotion=emotion,
            prefix=prefix,
            guard_formulas=guard_formulas,
            force=force,
            progress=progress,
        )
    log.info("Wrote %s. %s", output, counts)
