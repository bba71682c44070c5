"""The report's words in one language. Each language is a TOML file beside this one, with the same keys."""

import math
import tomllib
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple, Self

from baobian.reporting.aggregate import Summary
from baobian.reporting.aggregate.against import Against
from baobian.reporting.aggregate.impact import Impact
from baobian.reporting.aggregate.prevalence import Estimate
from baobian.reporting.periods import Unit
from baobian.reporting.render.names import distinct_names, shortened
from baobian.reporting.statistics import Share


class Estimated(NamedTuple):
    """A negative share that is told by its estimate, with the count of verdicts behind it."""

    estimate: Estimate
    counted: Share


def percent(share: float | None) -> str:
    """Whole points, except where that would round a few reviews to none, or nearly all to all."""
    if share is None:
        return "–"
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"


def interval(share: Share | Estimate | Impact) -> str:
    """Both ends to one precision, and rounded outwards, so that it never looks surer than it is."""
    steps = 1000 if share.high < 0.1 or share.high - share.low < 0.03 else 100
    low, high = math.floor(share.low * steps), math.ceil(share.high * steps)
    return f"{100 * low / steps:g}–{100 * high / steps:g}%"


def cost(impact: Impact) -> str:
    return percent(impact.value) if impact.measure == "verdicts" else f"+{impact.value:.{_decimals(impact)}f} ★"


def cost_range(impact: Impact) -> str:
    if impact.measure == "verdicts":
        return interval(impact)
    decimals = _decimals(impact)
    low, high = math.floor(impact.low * 10**decimals), math.ceil(impact.high * 10**decimals)
    return f"{low / 10**decimals:.{decimals}f}–{high / 10**decimals:.{decimals}f}"


def _decimals(impact: Impact) -> int:
    return 2 if impact.value >= 0.01 else 3


class Wording(Formatter):
    """Call it with a key and the values for its braces.

    A number gets its commas, and a share is written as a percentage. `{n:review|reviews}` adds the noun that suits
    the number, and `{share:count}` gives a share's counts.
    """

    def __init__(self, language: str, names: Iterable[str] = ()) -> None:
        self.language = language
        self._names = distinct_names(names)
        source = Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8")
        self.sections: dict[str, dict[str, Any]] = tomllib.loads(source)

    @classmethod
    def of(cls, summary: Summary) -> Self:
        """In the summary's language, and able to tell its groups and files apart."""
        names = [*(group.name for group in summary.groups), summary.against.name if summary.against else None]
        return cls(summary.language, filter(None, [*names, *summary.rows.export.files]))

    def __call__(self, key: str, /, **values: object) -> str:
        section, name = key.split(".")
        return self.format(self.sections[section][name], **values)

    def format_field(self, value: object, format_spec: str) -> str:
        if isinstance(value, Estimated):
            if format_spec == "count":
                return self("common.verdicts", share=value.counted)
            return self("common.about", share=value.estimate)
        if isinstance(value, Estimate):
            return f"{value.share:.0%}" if value.share >= 0.005 else percent(value.share)  # it is never surer than that
        if isinstance(value, Share):
            if format_spec == "count":
                return self("common.count_of", count=value.count, total=value.total)
            return percent(value.share)
        if isinstance(value, date):
            return self.period(value, "day")
        if isinstance(value, int):
            one, _, several = format_spec.partition("|")
            return f"{value:,} {one if value == 1 else several}".rstrip()
        return str(value)

    def label(self, label: str) -> str:
        return str(self.sections["labels"].get(label, shortened(label)))

    def name(self, name: str) -> str:
        """A group's or a file's name, made short."""
        return self._names.get(name) or shortened(name)

    def column(self, header: str) -> str:
        """Grouping by file or by sheet names no column of the user's, so those two are translated."""
        return str(self.sections["origins"].get(header, shortened(header)))

    def group(self, name: str | None, merged: int = 0) -> str:
        return self("groups.others", n=merged) if name is None else self.name(name) or self("groups.blank")

    def joined(self, items: Iterable[str]) -> str:
        return self("common.comma").join(items)

    def since(self, start: date, unit: Unit) -> str:
        """A period as the start of a stretch of time."""
        return self.period(start, "day" if unit == "week" else unit)

    def stretch(self, first: date, last: date, unit: Unit) -> str:
        """The periods that start from `first` to `last`."""
        if unit == "week":
            last, unit = last + timedelta(days=6), "day"
        ends = {"first": self.period(first, unit), "last": self.period(last, unit)}
        return ends["first"] if first == last else self("common.span", **ends)

    def compared(self, against: Against) -> str:
        if against.name is None and against.first and against.last:
            return self("against.previous", span=self.stretch(against.first, against.last, "day"))
        return self("against.named", name=self.group(against.name or ""))

    def period(self, start: date, unit: Unit, *, short: bool = False) -> str:
        template: str = self.sections["short_periods" if short else "periods"][unit]
        month = self.sections["common"]["months"][start.month - 1]
        return template.format(year=start.year, quarter=(start.month + 2) // 3, month=month, day=start.day)
