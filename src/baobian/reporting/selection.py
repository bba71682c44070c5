"""Which reviews a report is about, and which it compares them with. These are masks over an export."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

import numpy as np

from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, pluralize
from baobian.reporting.columnar import Mask
from baobian.reporting.export import Export
from baobian.reporting.periods import Unit, first_days, lay_out, period_numbers
from baobian.reporting.statistics import SMALL
from baobian.tables.date_spellings import read_date, tidy
from baobian.tables.dates import read_day

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Filter:
    """The reviews from `since` to `until`, both included, that have one of the listed values in each column."""

    since: date | None = None
    until: date | None = None
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def mask(self, export: Export, blame: Parameter | None = None) -> Mask:
        """Stops where no row is left, and names the condition that left none, or else `blame`."""
        mask = np.ones(len(export), bool)
        for parameter, column, passing in self._conditions(export):
            if not (mask & passing).any():
                left = "no row" if mask.all() else f"none of the {pluralize(int(mask.sum()), 'row')} that remain"
                raise BaobianError(blame or parameter, f" leaves {left}.\n", *_advice(export.take(mask), column))
            mask &= passing
        return mask

    def _conditions(self, export: Export) -> Iterator[tuple[Parameter, str | None, Mask]]:
        if self.since:
            yield Parameter("since", str(self.since)), None, export.day >= np.datetime64(self.since)
        if self.until:
            yield Parameter("until", str(self.until)), None, export.day <= np.datetime64(self.until)
        for column, values in self.where.items():
            yield Parameter("where", {column: values[0]}), column, export.columns[column].is_in(values)


@dataclass(frozen=True, slots=True)
class Selection:
    """`ours` are the reviews to report, which `filter` describes. `theirs`, if any, are those to compare them with.

    Attributes:
        name: What to call theirs: a group or a file. None is the period before.
    """

    filter: Filter
    ours: Mask
    theirs: Mask | None = None
    name: str | None = None

    def __getitem__(self, rows: Mask) -> Self:
        """The same reviews, in an export that was cut down to those rows."""
        return replace(self, ours=self.ours[rows], theirs=None if self.theirs is None else self.theirs[rows])


def read_bound(value: str | date | None, parameter: str) -> date | None:
    """A day, a month or a year that the user gave: its first day for "since", and its last for "until"."""
    if value is None:
        return None
    text = tidy(str(value))
    if re.fullmatch(r"[12]\d{3} ?年?", text):
        period = np.datetime64(text[:4], "Y")
    elif (dated := read_date(text, None, None)) and dated.month_only:
        period = np.datetime64(dated.day, "M")
    else:
        return read_day(text, parameter)
    day: date = ((period + 1).astype("M8[D]") - 1 if parameter == "until" else period.astype("M8[D]")).item()
    return day


def select(export: Export, filter: Filter) -> Selection:
    mask = filter.mask(export)
    if (filter.since or filter.until) and (undated := int(np.isnat(export.day).sum())):
        log.info("Left out %s with no usable date.", pluralize(undated, "row"))
    return Selection(filter, mask)


def against_group(export: Export, filter: Filter, group: Mapping[str, Sequence[str]]) -> Selection:
    """Theirs have the group's values. Ours are the others that pass the filter, which may name our own."""
    parameter = Parameter("against", {column: values[0] for column, values in group.items()})
    headers = {export.headers[column] for column in group}
    others = {column: values for column, values in filter.where.items() if export.headers[column] not in headers}
    ours = select(export, filter).ours
    theirs = replace(filter, where={**others, **group}).mask(export, parameter)
    if not (ours := ours & ~theirs).any():
        raise BaobianError(parameter, " takes every row, and leaves none to compare with it.\nChoose another value.")
    names = (name for column in group for name in export.columns[column].take(theirs).counts())
    return Selection(filter, ours, theirs, ", ".join(names))


def against_rival(export: Export, filter: Filter, rival: Export) -> tuple[Export, Selection]:
    """The two exports as one. The filter's dates hold for both, and its columns for ours alone."""
    ours = select(export, filter).ours
    theirs = replace(filter, where={}).mask(rival, Parameter("against"))
    both = replace(Export.concatenate([export, rival]), duplicates=export.duplicates)
    masks = np.pad(ours, (0, len(rival))), np.pad(theirs, (len(export), 0))
    return both, Selection(filter, *masks, ", ".join(rival.files))


def against_previous(export: Export, filter: Filter, unit: Unit | None) -> Selection:
    """Theirs are from an equally long stretch just before ours. With no `since`, ours are from the latest period."""
    parameter = Parameter("against", "previous")
    ours = export.take(select(export, filter).ours)
    if (calendar := lay_out(ours, unit)) is None:
        raise BaobianError(
            parameter, " needs dates, and none was read.\nName their column with ", Parameter("date"), "."
        )
    days = np.sort(ours.day[~np.isnat(ours.day)])
    if filter.since is None:  # a last period with a handful of reviews takes in the one before
        unit, start, end = calendar.unit, days[-min(SMALL, len(days))], days[-1]
    else:
        start, end = np.datetime64(filter.since), np.datetime64(filter.until or calendar.last)
        whole_months = filter.since.day == 1 and (filter.until is None or (end + 1).item().day == 1)
        unit = "month" if whole_months else "day"
    first, last = period_numbers(np.array([start, end]), unit)
    before, since = first_days(np.array([2 * first - last - 1, first]), unit)
    theirs = replace(filter, since=before.item(), until=(since - 1).item()).mask(export, parameter)
    filter = replace(filter, since=since.item())
    return Selection(filter, filter.mask(export), theirs)


def _advice(export: Export, column: str | None) -> tuple[str | Parameter, ...]:
    """What the rows that are left do hold."""
    if column is not None:
        return (f"The column holds {listed(export.columns[column].counts(), 10)}.",)
    days = export.day[~np.isnat(export.day)]
    if not len(days):
        return "No dates were read. Name their column with ", Parameter("date"), "."
    return (f"The dates run from {days.min()} to {days.max()}.",)
