"""The calendar: which day, week, month, quarter or year a date falls in."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, TypeAlias, get_args

from baobian.errors import BaobianError
from baobian.reporting.entry import Entry
from baobian.reporting.statistics import SMALL
from baobian.tables.date_spellings import Dated

Unit: TypeAlias = Literal["day", "week", "month", "quarter", "year"]

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_FEW_PERIODS, _MANY_PERIODS = 6, 36
_MAX_PERIODS = 400
_LONGEST_GAP = 6


@dataclass(frozen=True, slots=True)
class Calendar:
    """The entries by their period's first day, in order. `undated` counts those that are in none."""

    unit: Unit
    first: date
    last: date
    periods: dict[date, list[Entry]]
    undated: int


def lay_out(entries: Sequence[Entry], unit: Unit | None) -> Calendar | None:
    dates = [entry.dated for entry in entries if entry.dated]
    if not dates:
        return None
    unit = unit or _choose_unit(dates)
    members = defaultdict(list)
    for entry in entries:
        if entry.dated and _fits(entry.dated, unit):
            members[_start_of(entry.dated.day, unit)].append(entry)
    if not members:
        raise BaobianError(f"The dates name only months, so there is no trend by {unit}.\nUse --period month.")
    if len(members) > _MAX_PERIODS:
        raise BaobianError(
            f"The reviews fall in {len(members):,} {unit}s, and a chart holds {_MAX_PERIODS}.\n"
            "Give a longer --period, or leave it out."
        )
    periods = {start: members[start] for start in _with_gaps(members, unit)}
    return Calendar(unit, min(dates).day, max(dates).day, periods, len(entries) - sum(map(len, periods.values())))


def _start_of(day: date, unit: Unit) -> date:
    """Weeks start on Monday."""
    if unit in _MONTHS_IN:
        return date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
    return day - timedelta(days=day.weekday() if unit == "week" else 0)


def end_of(start: date, unit: Unit) -> date:
    if unit in _MONTHS_IN:
        years, month = divmod(start.month - 1 + _MONTHS_IN[unit], 12)
        return date(start.year + years, month + 1, 1) - timedelta(days=1)
    return start + timedelta(days=6 if unit == "week" else 0)


def _fits(dated: Dated, unit: Unit) -> bool:
    """A review from "March 2026" belongs to no one day or week."""
    return unit in _MONTHS_IN or not dated.month_only


def _choose_unit(dates: Collection[Dated]) -> Unit:
    """The finest whose periods are few enough to read, and full enough to compare."""
    distinct = set(dates)
    units: tuple[Unit, ...] = get_args(Unit)
    for unit in units:
        periods = len({_start_of(dated.day, unit) for dated in distinct})
        readable = periods <= _FEW_PERIODS or periods <= min(_MANY_PERIODS, len(dates) / SMALL)
        if readable and all(_fits(dated, unit) for dated in distinct):
            return unit
    return "year"


def _with_gaps(starts: Collection[date], unit: Unit) -> list[date]:
    """In order, with the empty periods between. A long gap is cut short, or one stray date would squash the rest."""
    filled = set(starts)
    last = max(starts)
    for start in starts:
        for _ in range(_LONGEST_GAP):
            start = min(last, end_of(start, unit) + timedelta(days=1))
            filled.add(start)
    return sorted(filled)
