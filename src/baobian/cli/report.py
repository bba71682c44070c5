"""`baobian report`."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from baobian.cli.options import (
    DEFAULT_MODEL,
    DeviceOption,
    EncodingOption,
    ForceOption,
    LabelMapOption,
    ModelOption,
    ParserOption,
    SheetOption,
    TextOption,
    ThreadsOption,
    parse_label_map,
)
from baobian.cli.progress import progress_bar
from baobian.errors import BaobianError
from baobian.formatting import quoted, sanitize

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
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="The .html page or .xlsx workbook to write.")],
    by: Annotated[
        str | None, Option(metavar="COLUMN", help='Compare the groups in a column, or "file", or "sheet".')
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Only reviews from this day, month or year on.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Only reviews up to the end of this one.")] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Only rows with this value. Repeat it for more.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="WHAT", help='Compare with "previous" (the period before), COLUMN=VALUE, or a file.')
    ] = None,
    date: Annotated[str | None, Option(metavar="COLUMN", help="The column of dates. Default: found by name.")] = None,
    period: Annotated[Period | None, Option(help="The trend's step. Default: chosen to fit.")] = None,
    date_order: Annotated[DateOrder | None, Option(help="How to read 01/03/2026.")] = None,
    as_of: Annotated[str | None, Option(metavar="DATE", help="The day of the export, for dates like 3天前.")] = None,
    stars: Annotated[str | None, Option(metavar="COLUMN", help="The column of stars. Default: found by name.")] = None,
    label: Annotated[str | None, Option(metavar="COLUMN", help="Your own verdicts, used where not blank.")] = None,
    label_map: LabelMapOption = None,
    keep_duplicates: Annotated[bool, Option("--keep-duplicates", help="Count a review each time it appears.")] = False,
    keep_contacts: Annotated[
        bool, Option("--keep-contacts", help="Show phone numbers and e-mail addresses. Default: masked.")
    ] = False,
    language: Annotated[Language | None, Option("--lang", help="The page's language. Default: the reviews'.")] = None,
    json_file: Annotated[Path | None, Option("--json", metavar="FILE", help="Also write the figures as JSON.")] = None,
    themes: Annotated[Path | None, Option(metavar="FILE", help="Apply a themes file, and show what is new.")] = None,
    save_themes: Annotated[
        Path | None, Option(metavar="FILE", help="Write the themes as TOML, to rename, merge, hide or add some.")
    ] = None,
    aspect_set: Annotated[
        str | None, Option(metavar="SET", help="A built-in set or a TOML file, whose aspects are themes in any case.")
    ] = None,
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
    from baobian.api.report import report

    with progress_bar("Scoring") as progress:
        result = report(
            files,
            output,
            json=json_file,
            by=by,
            since=since,
            until=until,
            where=_parse_where(where or []),
            against=against,
            period=period.value if period else None,
            lang=language.value if language else None,
            aspect_set=aspect_set,
            themes=themes,
            save_themes=save_themes,
            keep_duplicates=keep_duplicates,
            keep_contacts=keep_contacts,
            text=text,
            date=date,
            date_order=date_order.value if date_order else None,
            as_of=as_of,
            stars=stars,
            label=label,
            label_map=parse_label_map(label_map),
            sheet=sheet,
            encoding=encoding,
            model=model,
            parser=parser,
            threads=threads,
            device=device,
            force=force,
            progress=progress,
        )
    for finding in result.findings:
        print(sanitize(finding, len(finding)))
    log.info("Wrote %s.", " and ".join(str(path) for path in (output, json_file, save_themes) if path))


def _parse_where(conditions: list[str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for condition in conditions:
        column, equals, value = condition.partition("=")
        if not equals:
            raise BaobianError(f"--where cannot read {quoted(condition)}.\nWrite it as in --where product=kettle.")
        values.setdefault(column.strip(), []).append(value)
    return values
