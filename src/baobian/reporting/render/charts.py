"""What the page's script draws. Every point comes with its words and its selection, so the script counts nothing."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from baobian.reporting.aggregate import Summary
from baobian.reporting.aggregate.counts import Counts
from baobian.reporting.aggregate.topics import TopicSummary
from baobian.reporting.aggregate.trend import Trend
from baobian.reporting.annotated import Labels, Side
from baobian.reporting.render.gaps import find_gaps
from baobian.reporting.render.names import shortened
from baobian.reporting.render.tags import Tags
from baobian.reporting.render.wording import Wording, interval
from baobian.reporting.statistics import Share

# Rust and teal, which colour-blind readers can tell apart. Strongest first.
SHADES = {
    Side.NEGATIVE: ("#c8502e", "#e29072", "#efbca8"),
    Side.NEUTRAL: ("#b3bac4", "#d0d5dc"),
    Side.POSITIVE: ("#1f8580", "#6db5b0", "#a9d5d2"),
}
_UNORDERED = ("#3f6fb5", "#d99a2b", "#7d5ba6", "#5a9e5f", "#c76b98", "#4fa9c4", "#8c6d52", "#7b8594")
_BALANCE_TOPICS = 10
_GRID_TOPICS = 10
_COMPLAINT_LINES = 4


class Series(NamedTuple):
    name: str
    colour: str
    points: list[dict[str, object]]


class Grid(NamedTuple):
    """The columns of the table of complaints by group, and the share that gets the deepest colour."""

    topics: list[TopicSummary]
    hottest: float


def label_colours(labels: Labels) -> dict[str, str]:
    colours: dict[str, str] = {}
    for side, shades in SHADES.items():
        names = [name for name, own in labels.sides.items() if own is side][:: -1 if side is Side.POSITIVE else 1]
        palette = shades if labels.has_negative and len(names) <= len(shades) else _UNORDERED
        colours |= {name: palette[index % len(palette)] for index, name in enumerate(names)}
    return colours


def described(share: Share, say: Wording) -> str:
    """A share in full, for a tooltip."""
    return f"{say.format('{0} · {0:count}', share)} · {say('verdicts.interval', range=interval(share))}"


def followed_complaints(summary: Summary) -> list[str]:
    """The complaints that get a line of their own: those that are rising, then the commonest."""
    rising = summary.trend.rising if summary.trend else {}
    common = [topic.aspect for topic in summary.complaints if topic.reviews.count > 1]
    return list(dict.fromkeys([*rising, *common]))[: max(_COMPLAINT_LINES, len(rising))]


def complaint_grid(summary: Summary) -> Grid:
    """The commonest complaints, of which the later ones give way to those that a group stands out for."""
    notable = {key for group in summary.groups for key in group.stands_out_for[:1]}
    notable |= {topic.aspect for topic in summary.complaints[: _GRID_TOPICS // 2]}
    chosen = sorted(summary.complaints, key=lambda topic: topic.aspect not in notable)[:_GRID_TOPICS]
    topics = sorted(chosen, key=lambda topic: -topic.reviews.count)
    large = [group.counts for group in summary.groups if not group.counts.small]
    hottest = max((counts.complaints[topic.aspect].share or 0 for counts in large for topic in topics), default=0)
    return Grid(topics, hottest or 1)


@dataclass(frozen=True, slots=True)
class Charts:
    summary: Summary
    say: Wording
    tags: Tags

    def by_name(self) -> dict[str, object]:
        """Under the names that the page's canvases give in `data-chart`."""
        charts = {"verdicts": self._verdicts(), "balance": self._balance()}
        if trend := self.summary.trend:
            charts["trend"] = self._trend(trend)
            for key in followed_complaints(self.summary):
                charts[self.tags.topic(key)] = self._complaint(trend, key)
        return dict(charts)

    def _point(self, share: Share, show: str, *title: str) -> dict[str, object]:
        figures = {"count": share.count, "share": share.share, "low": share.low, "high": share.high}
        return figures | {"show": show, "title": " · ".join(title), "tip": described(share, self.say)}

    def _verdicts(self) -> dict[str, object]:
        shares, colours = self.summary.whole.labels, label_colours(self.summary.labels)
        points = [
            self._point(share, self.tags.label(label), self.say.label(label)) | {"colour": colours[label]}
            for label, share in shares.items()
        ]
        return _chart("ring", [self.say.label(label) for label in shares], [Series("", "", points)])

    def _balance(self) -> dict[str, object]:
        summary, none = self.summary, Share.of(0, self.summary.whole.scored)
        complaints, praise = (
            {it.aspect: it.reviews for it in topics} for topics in (summary.complaints, summary.praise)
        )
        busiest = sorted(
            complaints | praise, key=lambda key: -complaints.get(key, none).count - praise.get(key, none).count
        )
        keys = list(dict.fromkeys([*list(complaints)[: _BALANCE_TOPICS // 2], *busiest]))
        keys = sorted(keys[:_BALANCE_TOPICS], key=lambda key: -complaints.get(key, none).count)
        names = [shortened(summary.name(key)) for key in keys]

        def series(side: Side, shares: dict[str, Share], heading: str, title: str) -> Series:
            points = [
                self._point(shares.get(key, none), self.tags.topic(key, side), self.say(title, name=name))
                for key, name in zip(keys, names, strict=True)
            ]
            return Series(self.say(heading), SHADES[side][0], points)

        negative = series(Side.NEGATIVE, complaints, "topics.complaints", "topics.complaint_about")
        return _chart("balance", names, [negative, series(Side.POSITIVE, praise, "topics.praise", "topics.praise_for")])

    def _trend(self, trend: Trend) -> dict[str, object]:
        def of_label(label: str, colour: str) -> Series:
            tag = self.tags.label(label)
            return self._line(trend, self.say.label(label), colour, tag, lambda counts: counts.labels[label])

        if not self.summary.labels.has_negative:
            return self._lines(trend, [of_label(*each) for each in label_colours(self.summary.labels).items()])
        name, colour = self.say.label("negative"), SHADES[Side.NEGATIVE][0]
        return self._lines(trend, [self._line(trend, name, colour, "negative", lambda counts: counts.negative)])

    def _complaint(self, trend: Trend, key: str) -> dict[str, object]:
        name = self.say("topics.complaint_about", name=shortened(self.summary.name(key)))
        colour = SHADES[Side.NEGATIVE][0] if key in trend.rising else _UNORDERED[-1]
        line = self._line(trend, name, colour, self.tags.topic(key), lambda counts: counts.complaints[key])
        return self._lines(trend, [line])

    def _line(self, trend: Trend, name: str, colour: str, tag: str, pick: Callable[[Counts], Share]) -> Series:
        estimated = tag == "negative" and self.summary.leads_with_estimate
        points = []
        for index, period in enumerate(trend.periods):
            caveats = [self.say("trend.partial")] * period.partial + [self.say("common.small")] * period.counts.small
            title = [self.say.period(period.start, trend.unit), name, *caveats]
            show = f"{self.tags.period(index)} {tag}"
            point = self._point(pick(period.counts), show, *title)
            if estimated and (estimate := period.counts.estimated_negative):
                words = self.say("trend.estimate", estimate=estimate, range=interval(estimate))
                counted = self.say("common.verdicts", share=period.counts.negative)
                point |= asdict(estimate) | {"tip": f"{words} · {counted}"}
            if not point["count"]:  # with none of these to show, the period opens whole
                whole = self.say.period(period.start, trend.unit)
                point["instead"] = {"show": self.tags.period(index), "count": period.counts.rows, "title": whole}
            points.append(point | {"hollow": bool(caveats), "small": period.counts.small})
        return Series(name, colour, points)

    def _lines(self, trend: Trend, series: Sequence[Series]) -> dict[str, object]:
        say, unit = self.say, trend.unit
        # Over more than a year, a day and a month no longer say when.
        long = unit in ("day", "week") and (trend.last - trend.first).days > 365
        ticks = [
            (say.since(each.start, unit) if long else say.period(each.start, unit, short=True)) + "*" * each.partial
            for each in trend.periods
        ]
        gaps = [
            {
                "before": gap.before,
                "after": gap.after,
                "words": [say("trend.gap"), say(f"lengths.{unit}", n=gap.length)],
            }
            for gap in find_gaps(trend)
        ]
        return _chart("lines", ticks, series) | {"gaps": gaps}


def _chart(kind: str, labels: Sequence[str], series: Sequence[Series]) -> dict[str, object]:
    return {"kind": kind, "labels": labels, "series": [each._asdict() for each in series]}
