"""Read a column of dates. What one cell leaves open, such as whether the day comes first, the others may settle."""

import logging
import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import get_args

from baobian.errors import BaobianError, Parameter, any_of
from baobian.formatting import listed, quoted
from baobian.tables.date_spellings import Dated, Order, needs_order, read_date, tidy
from baobian.tables.names import name_key
from baobian.tables.spellings import as_number
from baobian.tables.table import Table

_SAMPLE = 20
_MAX_DATE_CHARACTERS = 80
_DATE_HINT = re.compile("date|time|日期|时间|時間")
_ORDER_NAMES = {"dmy": "day-first", "mdy": "month-first", "ymd": "year-first"}
# From the surest down: an export may have the order's date, or the reply's, beside the review's.
_NAMES = (
    re.compile(
        "(?:reviews?|comment|post|publish(?:ed)?|creat(?:ed|ion)|submi(?:tted|ssion)|recorded|rate)(?:date|time|at)"
        "(?:time|utc)?|(?:date|time)(?:of)?(?:review(?:ed)?|post(?:ed)?|published|created|submitted|added)|"
        "(?:reviewed|posted|published|created|submitted)(?:at|on|date|time|utc)|"
        "(?:评论|評論|评价|評價|初评|点评|发布|發布|发表|發表|提交|创建)(?:时间|時間|日期)"
    ),
    re.compile("date|time|datetime|timestamp|at|unixreviewtime|日期|时间|時間"),
)

log = logging.getLogger(__name__)


def date_columns(table: Table) -> list[int]:
    """The columns that are named like the date of a review. A notice names any others that hold dates."""
    keys = [name_key(name) for name in table.columns]
    tiers = (
        [index for index, key in enumerate(keys) if name.fullmatch(key) and table.sample[index]] for name in _NAMES
    )
    chosen = next(filter(None, tiers), [])
    unread = [i for i, key in enumerate(keys) if i not in chosen and _are_dates(table.sample[i][:_SAMPLE], key)]
    if unread:
        log.info(
            "Dates were not read from %s. To use them, name a column with %s.",
            listed(map(table.name, unread)),
            Parameter("date"),
        )
    return chosen


def read_dates(
    spellings: Iterable[str], where: str, *, order: Order | None = None, as_of: date | None = None
) -> dict[str, Dated]:
    """The date of each spelling that has one. `where` names the column in a message."""
    texts = {spelling: tidy(spelling) for spelling in dict.fromkeys(spellings)}
    order = order or _settle_order([text for text in texts.values() if needs_order(text)], where)
    dates = {spelling: dated for spelling, text in texts.items() if (dated := read_date(text, order, as_of))}
    unread = [spelling for spelling, text in texts.items() if text and spelling not in dates]
    if as_of is None and (relative := next((s for s in unread if read_date(texts[s], order, date.today())), None)):
        raise BaobianError(
            f"{where} has dates such as {quoted(relative)}, which depend on the day of the export.\n"
            "Give that day, as in ",
            Parameter("as_of", str(date.today())),
            ".",
        )
    if not dates:
        raise BaobianError(
            f"{where} holds no dates{f': it has {quoted(unread[0])}' if unread else ''}.\n"
            "Name the column of dates with ",
            Parameter("date"),
            ".",
        )
    return dates


def read_day(text: str, parameter: str) -> date:
    """A day that the user typed as the `parameter` of that name."""
    dated = read_date(tidy(text), None, None)
    if dated is None or dated.month_only:
        raise BaobianError(
            Parameter(parameter),
            f" cannot read {quoted(text)} as a day.\nWrite it as in ",
            Parameter(parameter, "2026-03-31"),
            ".",
        )
    return dated.day


def _are_dates(values: Sequence[str], key: str) -> bool:
    """A bare number is as likely an id, unless its column is named like a date."""

    def is_date(value: str) -> bool:
        if len(value) > _MAX_DATE_CHARACTERS or (as_number(value) is not None and not _DATE_HINT.search(key)):
            return False
        return any(read_date(tidy(value), order, None) for order in get_args(Order))

    return sum(map(is_date, values)) > 0.8 * len(values)


def _settle_order(texts: Collection[str], where: str) -> Order | None:
    """The one order that reads every text that any order reads."""
    readings: dict[Order, dict[str, Dated]] = {
        order: {text: dated for text in texts if (dated := read_date(text, order, None))} for order in get_args(Order)
    }
    best = max(readings, key=lambda order: len(readings[order]))
    if not readings[best]:
        return None
    rivals = [order for order in readings if readings[order].keys() == readings[best].keys()]
    for other, reading in readings.items():
        if odd := next((text for text in reading if text not in readings[best]), None):
            usual = next(text for text in readings[best] if text not in reading)
            raise BaobianError(
                f"{where} mixes {_ORDER_NAMES[best]} dates, such as {quoted(usual)}, with {_ORDER_NAMES[other]} ones, "
                f"such as {quoted(odd)}.\nMend the column, or choose with ",
                *_choices([best, other]),
                ".",
            )
    if open_text := next((text for text in readings[best] if len({readings[o][text] for o in rivals}) > 1), None):
        raise BaobianError(
            f"{where} has dates such as {quoted(open_text)}, which could be "
            f"{' or '.join(_ORDER_NAMES[order] for order in rivals)}.\n"
            "Say which with ",
            *_choices(rivals),
            ".",
        )
    return best


def _choices(orders: Iterable[Order]) -> list[str | Parameter]:
    return any_of(Parameter("date_order", order) for order in orders)
