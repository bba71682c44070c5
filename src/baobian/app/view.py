"""What the address says to show, and the report's figures for it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from baobian.app.files import FILE, GROUP
from baobian.app.search import holding
from baobian.app.wording import AppWording
from baobian.app.workspace import Snapshot
from baobian.errors import BaobianError
from baobian.reporting.aggregate import Summary, aggregate
from baobian.reporting.annotated import Annotated as Rows
from baobian.reporting.columnar import Categorical, Mask
from baobian.reporting.export import Export
from baobian.reporting.selection import Filter, Selection, against_group, against_previous, select


class View(Struct, frozen=True, omit_defaults=True):
    """The query of the report's address.

    Attributes:
        group: An index into the values of the `GROUP` column.
        file: A file's id.
        theme: A topic's key.
        against: "previous" for the period before, "others" for the other files, "group:INDEX" or "file:ID".
    """

    since: date | None = None
    until: date | None = None
    group: int | None = None
    file: int | None = None
    stars: Literal["1", "2", "3", "4", "5", "1-2", "4-5"] | None = None
    theme: str | None = None
    words: Annotated[str, Meta(max_length=200)] | None = None
    against: str | None = None


@dataclass(frozen=True, slots=True)
class Figures:
    """`summary` is None where no review passes the filters. `compared` is False where none was left to compare with."""

    summary: Summary | None
    compared: bool = True


@lru_cache(maxsize=1)  # a click on a figure asks for the view that is on screen
def find_figures(snapshot: Snapshot, view: View, say: AppWording, *, keep_contacts: bool = True) -> Figures:
    rows, filter = _filtered(snapshot, view, say)
    try:
        selection = select(rows.export, filter)
    except BaobianError:
        return Figures(None)
    if view.against:
        with suppress(BaobianError):
            selection = _compared(snapshot, rows.export, filter, view.against) or selection
    if view.file is None:  # leaving a rival out is no filter of the user's, and the report need not name it
        where = {column: values for column, values in filter.where.items() if column != FILE}
        selection = replace(selection, filter=replace(selection.filter, where=where))
    by = next((column for column in (GROUP, FILE) if _varies(rows.export.columns[column], selection.ours)), None)
    summary = aggregate(rows, selection, by=by, language=say.language, keep_contacts=keep_contacts)
    return Figures(summary, compared=not view.against or summary.against is not None)


def _filtered(snapshot: Snapshot, view: View, say: AppWording) -> tuple[Rows, Filter]:
    """Stars, a theme and words each become a column, so that they are compared and described as any filter is."""
    rows, export = snapshot.rows, snapshot.rows.export
    columns, headers = dict(export.columns), {GROUP: group_header(snapshot, say), FILE: say("filters.file")}
    where: dict[str, list[str]] = {FILE: _file_names(snapshot, view.file)}
    if view.group is not None:
        where[GROUP] = [_group_name(export, view.group)]

    def require(column: str, value: str, passing: Mask) -> None:
        columns[column] = Categorical(passing.astype(np.int32), (f"not {value}", value))
        headers[column], where[column] = say(f"filters.{column}"), [value]

    if view.stars:
        low, high = int(view.stars[0]), int(view.stars[-1])
        require("stars", view.stars.replace("-", "–"), (low <= export.stars) & (export.stars <= high))
    if view.theme:
        named = {index: topic.name(say.language) for index, topic in enumerate(rows.topics) if topic.key == view.theme}
        mentioning = rows.counted.review[np.isin(rows.counted.topic, list(named))]
        require("theme", next(iter(named.values()), view.theme), np.isin(np.arange(len(rows)), mentioning))
    if view.words:
        require("words", view.words, holding(view.words, snapshot.stored.searchable))
    return replace(rows, export=replace(export, columns=columns, headers=headers)), Filter(
        view.since, view.until, where
    )


def group_header(snapshot: Snapshot, say: AppWording) -> str:
    return next((file.choices.group for file in snapshot.files if file.choices.group), say("filters.group"))


def _compared(snapshot: Snapshot, export: Export, filter: Filter, against: str) -> Selection | None:
    kind, _, number = against.partition(":")
    if against == "previous":
        return against_previous(export, filter, None)
    if against == "others":
        others = [name for name in _file_names(snapshot, None) if name not in filter.where[FILE]]
        return against_group(export, filter, {FILE: others}) if others else None
    if kind == "group" and number.isdecimal():
        return against_group(export, filter, {GROUP: [_group_name(export, int(number))]})
    if kind == "file" and number.isdecimal():
        names = _file_names(snapshot, int(number))
        if names[0] in _file_names(snapshot, None):
            return against_group(export, filter, {FILE: names})
        # A rival has products of its own, so the filter's group is ours alone.
        where = {column: values for column, values in filter.where.items() if column != GROUP}
        theirs = replace(filter, where=where | {FILE: names}).mask(export)
        return Selection(filter, filter.mask(export) & ~theirs, theirs, names[0])
    return None


def _file_names(snapshot: Snapshot, id: int | None) -> list[str]:
    """That file's name, or those of all the project's own."""
    names = [file.name for file in snapshot.files if (not file.choices.rival if id is None else file.id == id)]
    return names or [f"file {id}"]  # which no row has


def _group_name(export: Export, index: int) -> str:
    names = export.columns[GROUP].values
    return names[index] if 0 <= index < len(names) else f"group {index}"


def _varies(column: Categorical, rows: Mask) -> bool:
    return bool(np.ptp(column.codes[rows]))
