"""The calendar: which day, week, month, quarter or year a date falls in."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeAlias, get_args

import numpy as np

from baobian.errors import BaobianError, Parameter
from baobian.reporting.columnar import NONE, Days, Integers, Mask
from baobian.reporting.export import Export
from baobian.reporting.statistics import SMALL

Unit: TypeAlias = Literal["day", "week", "month", "quarter", "year"]
UNITS: tuple[Unit, ...] = get_args(Unit)

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"day": 1, "week": 7}
_A_MONDAY = np.datetime64("1970-01-05")
_FEW_PERIODS, _MANY_PERIODS = 6, 36
_MAX_PERIODS = 400
_MAX_GAP = 6


@dataclass(frozen=True, slots=True)
class Calendar:
    """The periods in order, each as its first and last day. `period` is each review's index into them, or `NONE`."""

    unit: Unit
    first: date
    last: date
    spans: list[tuple[date, date]]
    period: Integers


def lay_out(export: Export, unit: Unit | None) -> Calendar | None:
    days = export.day[~np.isnat(export.day)]
    if not len(days):
        return None
    unit = unit or _choose_unit(days, months_only=bool(export.month_only.any()))
    placed: Mask = ~np.isnat(export.day)
    if unit in _DAYS_IN:  # a review from "March 2026" belongs to no one day or week
        placed &= ~export.month_only
    numbers = period_numbers(export.day[placed], unit)
    used = np.unique(numbers)
    if not len(used):
        cause = f"The dates name only months, so there is no trend by {unit}."
        raise BaobianError(cause, "\nUse ", Parameter("period", "month"), ".")
    if len(used) > _MAX_PERIODS:
        cause = f"The reviews fall in {len(used):,} {unit}s, and a chart holds {_MAX_PERIODS}."
        raise BaobianError(cause, "\nGive a longer ", Parameter("period"), ", or leave it out.")
    # A long gap is cut short, or one stray date would squash the rest.
    shown = np.unique((used[:, None] + np.arange(_MAX_GAP + 1)).clip(max=used[-1]))
    period = np.full(len(export), NONE)
    period[placed] = np.searchsorted(shown, numbers)
    spans = zip(first_days(shown, unit).tolist(), (first_days(shown + 1, unit) - 1).tolist(), strict=True)
    return Calendar(unit, days.min().item(), days.max().item(), list(spans), period)


def period_numbers(days: Days, unit: Unit) -> Integers:
    """Consecutive periods have consecutive numbers. Weeks start on Monday."""
    if unit in _MONTHS_IN:
        return days.astype("datetime64[M]").astype(np.int64) // _MONTHS_IN[unit]
    return (days - _A_MONDAY).astype(np.int64) // _DAYS_IN[unit]


def first_days(numbers: Integers, unit: Unit) -> Days:
    if unit in _MONTHS_IN:
        return (numbers * _MONTHS_IN[unit]).astype("datetime64[M]").astype("datetime64[D]")
    return (numbers * _DAYS_IN[unit] + _A_MONDAY.astype(np.int64)).astype("datetime64[D]")


def _choose_unit(days: Days, *, months_only: bool) -> Unit:
    """The finest whose periods are few enough to read, and full enough to compare."""
    distinct = np.unique(days)
    units = [unit for unit in UNITS if not (months_only and unit in _DAYS_IN)]
    periods = {unit: len(np.unique(period_numbers(distinct, unit))) for unit in units}
    most = max(_FEW_PERIODS, min(_MANY_PERIODS, len(days) / SMALL))
    finest = next((unit for unit in units if periods[unit] <= most), units[-1])
    # Reviews that are dated once a month are monthly, whatever the day.
    return "month" if finest in _DAYS_IN and periods[finest] == periods["month"] > 2 else finest
