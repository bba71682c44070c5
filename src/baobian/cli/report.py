"""`baobian report`."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

from baobian.cli.options import (
    DEFAULT_MODEL,
    AspectSetOption,
    DeviceOption,
    EncodingOption,
    ForceOption,
    LabelMapOption,
    ModelOption,
    ParserOption,
    SheetOption,
    TextOption,
    ThreadsOption,
    table_options,
)
from baobian.cli.progress import row_progress
from baobian.errors import BaobianError
from baobian.files import atomic_write, check_free
from baobian.formatting import sanitize

if TYPE_CHECKING:
    from baobian.reporting.periods import Unit

log = logging.getLogger(__name__)


class Language(StrEnum):
    EN = "en"
    ZH = "zh"


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


def report(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="One or more tables of reviews.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT.html", help="The page to write.")],
    by: Annotated[str | None, Option(metavar="COLUMN", help='Compare the groups in a column, or "file".')] = None,
    date: Annotated[str | None, Option(metavar="COLUMN", help="The column of dates. Default: found by name.")] = None,
    period: Annotated[Period | None, Option(help="The trend's step. Default: chosen to fit.")] = None,
    date_order: Annotated[DateOrder | None, Option(help="How to read 01/03/2026.")] = None,
    as_of: Annotated[str | None, Option(metavar="DATE", help="The day of the export, for dates like 3天前.")] = None,
    stars: Annotated[str | None, Option(metavar="COLUMN", help="The column of stars. Default: found by name.")] = None,
    label: Annotated[str | None, Option(metavar="COLUMN", help="Your own verdicts, used where not blank.")] = None,
    label_map: LabelMapOption = None,
    keep_duplicates: Annotated[bool, Option("--keep-duplicates", help="Count a review each time it appears.")] = False,
    language: Annotated[Language | None, Option("--lang", help="The page's language. Default: the reviews'.")] = None,
    json_file: Annotated[Path | None, Option("--json", metavar="FILE", help="Also write the figures as JSON.")] = None,
    aspect_set: AspectSetOption = None,
    text: TextOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    model: ModelOption = DEFAULT_MODEL,
    parser: ParserOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
    force: ForceOption = False,
) -> None:
    """Write a page on what people complain about, in which group, and whether it is getting worse."""
    from baobian.analyzer import Analyzer
    from baobian.reporting.figures import as_json
    from baobian.reporting.findings import find_findings
    from baobian.reporting.page import render_page
    from baobian.reporting.reading import ExportOptions, read_export
    from baobian.reporting.summary import summarise
    from baobian.reporting.wording import Wording
    from baobian.tables.dates import read_day
    from baobian.tables.labels import LabelSet

    _check_outputs(files, output, json_file, force=force)
    options = ExportOptions(
        table=table_options(text=text, label=label, label_map=label_map, sheet=sheet, encoding=encoding),
        by=by,
        dates=date,
        date_order=date_order.value if date_order else None,
        as_of=None if as_of is None else read_day(as_of, "as_of"),
        stars=stars,
        keep_duplicates=keep_duplicates,
    )
    analyzer = Analyzer.load(model, parser=parser, threads=threads, device=device)
    export = read_export(files, options, LabelSet(analyzer.labels, analyzer.polarities))
    with row_progress(len(export.entries)) as advance:
        unit = cast("Unit | None", period)
        summary = summarise(export, analyzer, aspect_set=aspect_set, language=language, period=unit, advance=advance)

    say = Wording(summary.language)
    findings = find_findings(summary, say)
    contents = {output: render_page(summary, findings, say, Path(model).name or model)}
    if json_file is not None:
        contents[json_file] = as_json(summary, findings)
    with ExitStack() as drafts:  # neither is moved into place until both are written
        for path, content in contents.items():
            draft = drafts.enter_context(atomic_write(path, force=force))
            draft.write_text(content, encoding="utf-8", errors="replace")
    for finding in findings:
        print(sanitize(finding.text, len(finding.text)))
    log.info("Wrote %s.", " and ".join(map(str, contents)))


def _check_outputs(files: Sequence[Path], page: Path, json_file: Path | None, *, force: bool) -> None:
    if page.suffix.lower() not in (".html", ".htm"):
        raise BaobianError(f"The report is a web page, and {page} is not named like one.\nEnd its name in .html.")
    taken = {file.resolve() for file in files}
    for path in filter(None, [page, json_file]):
        if path.resolve() in taken:
            raise BaobianError(f"{path} is named twice, and writing it would replace the other.\nChoose another name.")
        taken.add(path.resolve())
        check_free(path, force=force)
