"""What matters most, in a few plain sentences. Each gives its counts, and none claims what chance could explain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from baobian.reporting.entry import Side
from baobian.reporting.groups import Group
from baobian.reporting.statistics import SMALL
from baobian.reporting.summary import Summary
from baobian.reporting.tags import Tags
from baobian.reporting.topics import Topic
from baobian.reporting.wording import Wording, shortened

_NAMED = 3
_MAX_OF_A_KIND = 2
_DOUBTFUL_SHARE = 1 / 3


@dataclass(frozen=True, slots=True)
class Finding:
    """`tone` is "bad", "good" or "plain". A click shows the `count` reviews that `show` selects."""

    kind: str
    tone: str
    text: str
    show: str = ""
    count: int = 0


def find_findings(summary: Summary, say: Wording) -> list[Finding]:
    if not summary.whole.scored:
        return [Finding("nothing", "plain", say("findings.nothing", rows=summary.whole.rows))]
    writer = _Writer(summary, say, Tags(summary))
    if not summary.labels.can_blame:
        return [*writer.labels(), *writer.topics("subjects", "plain", summary.subjects, Side.NEITHER)]
    return [
        *writer.overall(),
        *writer.complaints(),
        *writer.groups(),
        *writer.trend(),
        *writer.topics("praise", "good", summary.praise, Side.PRAISE),
        *writer.stars(),
    ]


@dataclass(frozen=True, slots=True)
class _Writer:
    summary: Summary
    say: Wording
    tags: Tags

    def _finding(self, kind: str, tone: str, show: str = "", count: int = 0, /, **values: object) -> Finding:
        return Finding(kind, tone, self.say(f"findings.{kind}", **values), show, count)

    def overall(self) -> Iterator[Finding]:
        whole = self.summary.whole
        values = {"scored": whole.scored, "negative": whole.negative, "positive": whole.positive}
        yield self._finding("few" if whole.small else "overall", "plain", "negative", whole.negative.count, **values)
        uncertain = self.summary.flags.get("uncertain", 0)
        if not whole.small and uncertain >= _DOUBTFUL_SHARE * whole.scored:
            yield self._finding("doubtful", "plain", "uncertain", uncertain, n=uncertain, scored=whole.scored)

    def labels(self) -> Iterator[Finding]:
        whole = self.summary.whole
        ranked = sorted(whole.labels.items(), key=lambda item: -item[1].count)[:_NAMED]
        items = (self.say("findings.item", name=self.say.label(name), share=it) for name, it in ranked if it.count)
        yield self._finding("labels", "plain", scored=whole.scored, items=self.say.joined(items))

    def topics(self, kind: str, tone: str, topics: Sequence[Topic], side: Side) -> Iterator[Finding]:
        if topics := [topic for topic in topics if topic.reviews.count > 1]:  # one review is no pattern
            items = (self.say("findings.item", name=shortened(it.name), share=it.reviews) for it in topics[:_NAMED])
            show, count = self.tags.topic(topics[0].aspect, side), topics[0].reviews.count
            yield self._finding(kind, tone, show, count, items=self.say.joined(items))

    def complaints(self) -> Iterator[Finding]:
        summary, unexplained = self.summary, self.summary.unexplained.reviews.count
        yield from self.topics("complaints", "bad", summary.complaints, Side.BLAME)
        if not summary.complaints and unexplained:
            yield self._finding("no_subject", "plain", "unexplained", unexplained, n=unexplained)
        elif not summary.complaints:
            yield self._finding("no_complaint", "good")

    def groups(self) -> Iterator[Finding]:
        """The worst group, and a group's own complaint; failing those, the best; failing that, why there is none."""
        named = {self.tags.group(at): it for at, it in enumerate(self.summary.groups) if not it.merged}
        large = {tag: group for tag, group in named.items() if not group.counts.small}
        worse, better = ([tag for tag in large if large[tag].standing == each] for each in ("worse", "better"))
        found = [self._group("worse_group", "bad", tag, large[tag]) for tag in worse[:_MAX_OF_A_KIND]]
        if cells := [(tag, aspect) for tag, group in large.items() for aspect in group.stands_out_for]:
            tag, aspect = max(cells, key=lambda cell: large[cell[0]].counts.complaints[cell[1]].low)
            found.append(self._group("hot_spot", "bad", tag, large[tag], aspect))
        if found:
            yield from found
        elif better:
            yield self._group("better_group", "good", better[-1], large[better[-1]])
        elif len(large) > 1 and self.summary.whole.negative.count:
            yield self._group("like_groups", "plain", *next(iter(large.items())))
        elif len(named) > 1 and len(large) < 2 and not self.summary.whole.small:
            yield self._finding("small_groups", "plain", small=SMALL)

    def _group(self, kind: str, tone: str, tag: str, group: Group, aspect: str | None = None) -> Finding:
        here, everywhere = (
            counts.negative if aspect is None else counts.complaints[aspect]
            for counts in (group.counts, self.summary.whole)
        )
        what, name = ("negative", "") if aspect is None else (self.tags.topic(aspect), self.summary.name(aspect))
        values = {"group": self.say.group(group.name), "here": here, "rest": everywhere.without(here)}
        return self._finding(kind, tone, f"{tag} {what}", here.count, name=shortened(name), **values)

    def trend(self) -> Iterator[Finding]:
        trend = self.summary.trend
        if trend is None or trend.negative is None or not self.summary.whole.negative.count + len(trend.rising):
            return
        change = trend.negative
        kind, tone = ("worse", "bad") if change.after.exceeds(change.before) else ("better", "good")
        changes = [(*((kind, tone) if change.real else ("steady", "plain")), "negative", "", change)]
        for aspect, rise in list(trend.rising.items())[:_MAX_OF_A_KIND]:
            changes.append(("rising", "bad", self.tags.topic(aspect), shortened(self.summary.name(aspect)), rise))
        for kind, tone, tag, name, it in changes:
            since = self.say.since(it.since, trend.unit)
            show, values = f"{self.tags.since(it.since)} {tag}", {"before": it.before, "after": it.after}
            yield self._finding(kind, tone, show, it.after.count, name=name, since=since, **values)

    def stars(self) -> Iterator[Finding]:
        if (ratings := self.summary.ratings) and (count := len(ratings.disagreements)):
            values = {"n": count, "high": ratings.high_but_negative, "low": ratings.low_but_positive}
            yield self._finding("stars", "plain", "disagree", count, **values)
