"""Read several files and frames as one export, with every sheet that has the reviews' columns."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, pluralize
from baobian.reporting.export import Export, Origin
from baobian.reporting.read.tables import ExportOptions, read_table, writable
from baobian.reviews import LabelSet, Reviews, TableLike, TableOptions, open_reviews
from baobian.tables.cells import cell_text, matches, normalize_name
from baobian.tables.reading import open_table
from baobian.tables.sheets import visible_sheets
from baobian.tables.table import Kind, Table

log = logging.getLogger(__name__)


def read_export(tables: Sequence[TableLike], options: ExportOptions, labels: LabelSet) -> Export:
    """Each table is read on its own terms, since two platforms agree on neither columns, dates nor stars."""
    parts = []
    for name, table in _named(tables).items():
        reviews = open_reviews(table, options.table)
        sheets = [reviews] if options.table.sheet is not None else _like_sheets(reviews)
        for sheet in sheets:
            origin = Origin(name, sheet.table.source.sheet if len(sheets) > 1 else None)
            parts.append(read_table(sheet, origin, options, labels))
    export = Export.concatenate(parts)
    if not len(export):
        raise BaobianError(f"There are no rows in {listed(_named(tables))}.\nCheck that the export finished.")
    if options.table.label is not None and not (export.label >= 0).any():
        cause = f"The column {listed([options.table.label])} of {listed(export.files)} holds no labels."
        raise BaobianError(cause, "\nName another column with ", Parameter("label"), ".")
    if not options.keep_duplicates:
        export = export.without_duplicates()
    if export.duplicates:
        copies = pluralize(export.duplicates, "duplicate")
        log.info("Left out %s of other rows. %s counts them.", copies, Parameter("keep_duplicates", True))
    return export


def read_rival(table: TableLike, options: ExportOptions, labels: LabelSet) -> Export:
    """A table to compare with. The columns that the user named are ours, and count for it only if it has them too."""
    columns = open_table(table, wanted=options.table.text).columns

    def if_present(name: str | None) -> str | None:
        return name if name is not None and matches(name, columns) else None

    text = TableOptions(text=tuple(filter(if_present, options.table.text)))
    own = replace(options, table=text, columns={}, date=if_present(options.date), stars=if_present(options.stars))
    return read_export([table], own, labels)


def _named(tables: Sequence[TableLike]) -> dict[str, TableLike]:
    """A file goes by its name, or by its path where two share a name. One that is given twice is read once."""
    paths = {Path(table).resolve(): Path(table) for table in tables if isinstance(table, str | os.PathLike)}
    distinct = len({path.name for path in paths.values()}) == len(paths)
    named: dict[str, TableLike] = {}
    for number, table in enumerate(tables, 1):
        if isinstance(table, str | os.PathLike):
            path = paths[Path(table).resolve()]
            named[writable(path.name if distinct else str(path))] = path
        else:
            named[f"DataFrame {number}" if len(tables) > 1 else "DataFrame"] = table
    return named


def _like_sheets(chosen: Reviews) -> list[Reviews]:
    """The chosen sheet, and the others with its columns in any order: one for each month, say."""
    source = chosen.table.source
    if source.path is None or source.sheet is None or not chosen.table.has_header:
        return [chosen]
    header = _header(chosen.table)
    sheets = []
    for table in _tables(source.path, chosen.table):
        own = _header(table)
        # A stray note beside one sheet's table adds a column with no name.
        if set(own) - {""} == set(header) - {""} and all(header[index] in own for index in chosen.text_columns):
            text = [index if own == header else own.index(header[index]) for index in chosen.text_columns]
            sheets.append(Reviews(table, tuple(text)))
    if len(sheets) < 2:
        return [chosen]
    sheets = _without_copies(sheets)
    names = listed(str(sheet.table.source.sheet) for sheet in sheets)
    log.info("Of the sheets with these columns, reading %s. %s chooses one.", names, Parameter("sheet"))
    return sheets


def _tables(path: Path, chosen: Table) -> Iterator[Table]:
    for source in visible_sheets(path, chosen.source):
        with suppress(BaobianError):  # an empty sheet
            yield chosen if source is chosen.source else Table(source, [name for name in chosen.columns if name])


def _header(table: Table) -> list[str]:
    return [normalize_name(name) for name in table.columns]


def _without_copies(sheets: Sequence[Reviews]) -> list[Reviews]:
    """A sheet that only repeats the rows of larger ones is a backup or a selection, and would be counted twice."""
    seen: set[frozenset[str]] = set()
    kept = []
    for sheet in sorted(sheets, key=lambda sheet: -len(sheet.table)):
        rows = {frozenset(map(cell_text, row.cells)) for row in sheet.table.rows() if row.kind is Kind.DATA}
        if len(rows) < 2 or not rows <= seen:
            kept.append(sheet.table)
        seen |= rows
    return [sheet for sheet in sheets if sheet.table in kept]
