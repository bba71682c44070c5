"""`baobian score`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from baobian.cli.options import (
    DEFAULT_MODEL,
    AspectSetOption,
    AspectsOption,
    DeviceOption,
    EncodingOption,
    ForceOption,
    GuardFormulasOption,
    ModelOption,
    ParserOption,
    SheetOption,
    TextOption,
    ThreadsOption,
    table_options,
)
from baobian.cli.progress import row_progress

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
    prefix: Annotated[str, Option(metavar="TEXT", help="Put this before the names of the new columns.")] = "",
    guard_formulas: GuardFormulasOption = True,
    force: ForceOption = False,
) -> None:
    """Return a table of reviews with a verdict on each row."""
    from baobian.analyzer import Analyzer
    from baobian.aspects import choose_aspects
    from baobian.reviews import open_reviews
    from baobian.scoring import aspect_columns, score_table
    from baobian.tables.writing import check_output

    check_output(output, force=force)
    analyzer = Analyzer.load(model, parser=parser, threads=threads, device=device)
    reviews = open_reviews(file, table_options(text=text, sheet=sheet, encoding=encoding))
    extra = []
    if aspects or aspect_set is not None:
        texts = (review.text for review in reviews if review.text)
        extra.append(aspect_columns(choose_aspects(texts, aspect_set), analyzer))
    with row_progress(len(reviews.table)) as advance:
        tally = score_table(
            reviews,
            analyzer,
            output,
            extra=extra,
            prefix=prefix,
            force=force,
            guard_formulas=guard_formulas,
            advance=advance,
        )
    log.info("Wrote %s. %s", output, tally)
