"""`baobian.report`: tables of reviews in; what people complain about, where, and whether it is getting worse out."""

import datetime
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, get_args

from baobian.analyzer import Analyzer, as_analyzer
from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, quoted
from baobian.progress import Progress
from baobian.reporting.aggregate import aggregate
from baobian.reporting.annotate import annotate
from baobian.reporting.periods import UNITS, Unit, lay_out
from baobian.reporting.read import ExportOptions, read_export, read_rival
from baobian.reporting.render.report import Outputs, Report, check_outputs, write_report
from baobian.reporting.selection import Filter, against_group, against_previous, against_rival, read_bound, select
from baobian.reviews import Column, LabelMap, LabelSet, TableLike, TableOptions
from baobian.tables.cells import cell_text
from baobian.tables.date_spellings import Order
from baobian.tables.dates import read_day
from baobian.themes.file import load_themes

__all__ = ["Report", "report"]


def report(
    tables: TableLike | Sequence[TableLike],
    output: str | os.PathLike[str] | None = None,
    *,
    json: str | os.PathLike[str] | None = None,
    by: Column | None = None,
    since: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
    where: Mapping[str, object] | None = None,
    against: TableLike | Mapping[str, object] | None = None,
    period: Unit | None = None,
    lang: Literal["en", "zh"] | None = None,
    aspect_set: str | os.PathLike[str] | None = None,
    themes: str | os.PathLike[str] | None = None,
    save_themes: str | os.PathLike[str] | None = None,
    keep_duplicates: bool = False,
    keep_contacts: bool = False,
    text: Column | Sequence[Column] | None = None,
    date: Column | None = None,
    date_order: Order | None = None,
    as_of: str | datetime.date | None = None,
    stars: Column | None = None,
    label: Column | None = None,
    label_map: LabelMap | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    model: str | os.PathLike[str] | Analyzer = "balanced",
    parser: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
    force: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Find what reviews complain about, in which group, and whether it is getting worse.

    Args:
        tables: A file's path, a pandas or polars frame, or a list of them.
        output: An .html file for the page, or an .xlsx file for a workbook. `Report.save` can do that later.
        json: A file to write the figures to.
        by: The column whose groups to compare, or "file", or "sheet".
        since: Report only the reviews from this day, month or year on.
        until: Report only those up to the end of this one.
        where: Report only the rows with these values, as in `{"product": "kettle"}`. A list allows any of its values.
        against: What to compare with: "previous" for the period before, a group such as `{"brand": "Norvo"}` or
            "brand=Norvo", or a rival's file or frame. Those reviews are left out of every other figure.
        period: The trend's step. By default it is chosen to fit.
        lang: The report's language. By default it is that of most reviews.
        aspect_set: A built-in set's name or a TOML file, whose aspects are themes beside those that are found.
        themes: A themes file to apply. Themes that it lacks are still found, and are marked as new.
        save_themes: A .toml file to write the themes to, in which they can be renamed, merged, hidden and added.
        keep_duplicates: Count a review each time that it appears.
        keep_contacts: Show phone numbers, e-mail addresses and the like, which are otherwise masked.
        text: The column of texts, by name or by number from 1, or several to join. By default it is found.
        date: The column of dates. By default it is found by its name.
        date_order: How to read a date like 01/03/2026.
        as_of: The day of the export, for dates like 3天前.
        stars: The column of ratings. By default it is found.
        label: A column of your own verdicts, which replace the model's where they are not blank.
        label_map: New names for those labels. None as a new name leaves its rows out.
        sheet: One sheet of a workbook. By default, every sheet with the reviews' columns is read.
        encoding: A text file's encoding. By default it is detected.
        model: A bundled model's name, a model folder, or a loaded `Analyzer`.
        parser: A spaCy pipeline's name or folder, for a model that reads syntax.
        threads: By default, one for each core.
        device: "cpu" or "cuda".
        force: Replace `output`, `json` and `save_themes` if they exist.
        progress: Called with the reviews done and the total. It may raise `Cancelled`, and then nothing is written.
    """
    tables = list(tables) if isinstance(tables, Sequence) and not isinstance(tables, str) else [tables]
    if not tables:
        raise BaobianError("There is no table to report on.\nGive a file's path or a frame.")
    inputs = [*tables, against, aspect_set, themes]
    outputs = Outputs(*(None if path is None else Path(path) for path in (output, json, save_themes)))
    check_outputs(outputs, inputs, force=force)
    saved = None if themes is None else load_themes(themes)
    _check_choice("period", period, UNITS)
    _check_choice("lang", lang, ("en", "zh"))
    _check_choice("date_order", date_order, get_args(Order))

    by, group = _column(by), _group(against)
    filter = Filter(read_bound(since, "since"), read_bound(until, "until"), _values(where, "where"))
    named = {"by": [] if by is None else [by], "where": filter.where, "against": group}
    options = ExportOptions(
        table=TableOptions.of(text=text, label=label, label_map=label_map, sheet=sheet, encoding=encoding),
        columns={column: parameter for parameter, columns in named.items() for column in columns},
        date=_column(date),
        date_order=date_order,
        as_of=None if as_of is None else read_day(str(as_of), "as_of"),
        stars=_column(stars),
        keep_duplicates=keep_duplicates,
    )
    analyzer = as_analyzer(model, parser, threads, device)
    labels = LabelSet(analyzer.labels, analyzer.polarities)

    export = read_export(tables, options, labels)
    if against is None:
        selection = select(export, filter)
    elif group or isinstance(against, Mapping):
        selection = against_group(export, filter, group)
    elif isinstance(against, str) and against.lower() == "previous":
        selection = against_previous(export, filter, period)
    else:
        export, selection = against_rival(export, filter, read_rival(against, options, labels))
    lay_out(export.take(selection.ours), period)  # before the slow part, since it can refuse

    used = selection.ours if selection.theirs is None else selection.ours | selection.theirs
    rows = annotate(export.take(used), analyzer, aspect_set=aspect_set, themes=saved, progress=progress)
    summary = aggregate(rows, selection[used], by=by, period=period, language=lang, keep_contacts=keep_contacts)
    result = Report(summary, None if model is analyzer else Path(str(model)).name or str(model), inputs)
    write_report(result, outputs, force=force)
    return result


def _column(column: Column | None) -> str | None:
    return None if column is None else str(column)


def _check_choice(parameter: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise BaobianError(Parameter(parameter), f" cannot be {quoted(str(value))}.\nGive one of {listed(choices)}.")


def _values(conditions: Mapping[str, object] | None, parameter: str) -> dict[str, list[str]]:
    """Each column with the values that it may have, as the table's cells spell them."""
    if not isinstance(conditions, Mapping | None) or [] in (conditions or {}).values():
        example = Parameter(parameter, {"product": "kettle"})
        raise BaobianError(Parameter(parameter), " takes a value for each column.\nWrite it as in ", example, ".")
    return {
        str(column): [cell_text(value) for value in (values if isinstance(values, list | tuple | set) else [values])]
        for column, values in (conditions or {}).items()
    }


def _group(against: object) -> dict[str, list[str]]:
    """The group that `against` names, if it is not a table or a period."""
    if isinstance(against, str) and "=" in against and not os.path.exists(against):  # noqa: PTH110 - never raises
        column, _, value = against.partition("=")
        return {column.strip(): [value]}
    return _values(against, "against") if isinstance(against, Mapping) else {}
