"""What matters most, in a few plain sentences. Each gives its counts, and none claims what chance could explain."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from baobian.reporting.aggregate import Summary
from baobian.reporting.aggregate.groups import Group
from baobian.reporting.aggregate.prevalence import Estimate
from baobian.reporting.aggregate.topics import TopicSummary
from baobian.reporting.aggregate.trend import Change, Trend
from baobian.reporting.annotated import Side
from baobian.reporting.render.names import shortened
from baobian.reporting.render.tags import Tags
from baobian.reporting.render.wording import Estimated, Wording, cost, cost_range, interval
from baobian.reporting.statistics import SMALL, Share

_MAX_NAMED = 3
_MAX_OF_A_KIND = 2
_DOUBTFUL_SHARE = 1 / 3
_LOW_COVERAGE = 0.7
_TONES = {"worse": "bad", "new": "bad", "better": "good"}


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
    if not summary.labels.has_negative:
        return [*writer.labels(), *writer.topics("subjects", "plain", summary.subjects, Side.NEUTRAL), *writer.harm()]
    return [
        *writer.overall(),
        *writer.against(),
        *writer.fix_first(),
        *writer.harm(),
        *writer.complaints(),
        *writer.groups(),
        *writer.trend(),
        *writer.praise(),
        *writer.stars(),
    ]


@dataclass(frozen=True, slots=True)
class _Writer:
    summary: Summary
    say: Wording
    tags: Tags

    def _finding(self, kind: str, tone: str, show: str = "", count: int = 0, /, **values: object) -> Finding:
        return Finding(kind, tone, self.say(f"findings.{kind}", **values), show, count)

    def _any_of(self, tags: Iterable[str]) -> tuple[str, int]:
        """The selection for a sentence that names several things, and its count. A review may have more than one."""
        show = "|".join(filter(None, tags))
        return show, int(self.tags.select(show).sum()) if show else 0

    def _negative(self, counted: Share, estimate: Estimate | None) -> Share | Estimated:
        """Every sentence gives negative shares in the terms of the first."""
        return Estimated(estimate, counted) if estimate and self.summary.leads_with_estimate else counted

    def overall(self) -> Iterator[Finding]:
        whole = self.summary.whole
        kind = wording = "few" if whole.small else "overall"
        values = {"scored": whole.scored, "negative": whole.negative, "positive": whole.positive}
        if (estimate := whole.estimated_negative) and self.summary.leads_with_estimate:
            wording, values = "estimated", values | {"estimate": estimate, "range": interval(estimate)}
        yield Finding(kind, "plain", self.say(f"findings.{wording}", **values), "negative", whole.negative.count)
        uncertain = self.summary.flags.get("uncertain", 0)
        if not whole.small and uncertain >= _DOUBTFUL_SHARE * whole.scored:
            yield self._finding("doubtful", "plain", "uncertain", uncertain, n=uncertain, scored=whole.scored)

    def fix_first(self) -> Iterator[Finding]:
        if priorities := self.summary.fix_first:
            items = self.say.joined(
                self.say("fix.item", name=shortened(it.name), cost=cost(it.impact), range=cost_range(it.impact))
                for it in priorities
            )
            text = self.say(f"fix.by_{priorities[0].impact.measure}", items=items)
            yield Finding("fix_first", "bad", text, *self._any_of(self.tags.topic(it.aspect) for it in priorities))

    def harm(self) -> Iterator[Finding]:
        if harms := self.summary.harm:
            words = " ".join(harms[0].quote.text.split())
            yield self._finding("harm", "bad", "harm", len(harms), n=len(harms), quote=words)

    def labels(self) -> Iterator[Finding]:
        whole = self.summary.whole
        ranked = sorted(whole.labels.items(), key=lambda item: -item[1].count)[:_MAX_NAMED]
        items = (self.say("findings.item", name=self.say.label(name), share=it) for name, it in ranked if it.count)
        show, count = self._any_of(self.tags.label(name) for name, _ in ranked)
        yield self._finding("labels", "plain", show, count, scored=whole.scored, items=self.say.joined(items))

    def against(self) -> Iterator[Finding]:
        if (against := self.summary.against) is None:
            return
        whole, them = self.summary.whole, self.say.compared(against)
        ours, theirs = (self._negative(it.negative, it.estimated_negative) for it in (whole, against.counts))
        kind = "small" if whole.small or against.counts.small else against.standing or "alike"
        tone, count = _TONES.get(kind, "plain"), whole.negative.count
        yield self._finding(f"against_{kind}", tone, "negative", count, them=them, ours=ours, theirs=theirs)
        for standing in ("new", "worse", "better"):
            if found := [each for each in against.complaints if each.standing == standing][:_MAX_NAMED]:
                items = self.say.joined(
                    self.say("findings.versus", name=shortened(it.name), ours=it.ours, theirs=it.theirs) for it in found
                )
                show, count = self._any_of(self.tags.topic(each.aspect) for each in found)
                yield self._finding(f"complaints_{standing}", _TONES[standing], show, count, them=them, items=items)

    def topics(self, kind: str, tone: str, topics: Sequence[TopicSummary], side: Side) -> Iterator[Finding]:
        if topics := [topic for topic in topics if topic.reviews.count > 1][:_MAX_NAMED]:  # one review is no pattern
            items = (self.say("findings.item", name=shortened(it.name), share=it.reviews) for it in topics)
            show, count = self._any_of(self.tags.topic(topic.aspect, side) for topic in topics)
            yield self._finding(kind, tone, show, count, items=self.say.joined(items))

    def complaints(self) -> Iterator[Finding]:
        summary, unexplained = self.summary, self.summary.unexplained.reviews.count
        yield from self.topics("complaints", "bad", summary.complaints, Side.NEGATIVE)
        if not summary.complaints and unexplained:
            yield self._finding("no_subject", "plain", "unexplained", unexplained, n=unexplained)
        elif not summary.complaints:
            yield self._finding("no_complaint", "good")
        elif (coverage := summary.coverage).total >= SMALL and coverage.count < _LOW_COVERAGE * coverage.total:
            yield self._finding("low_coverage", "plain", "unexplained", unexplained, covered=coverage, n=unexplained)
        yield from self.topics("new_themes", "bad", [it for it in summary.complaints if it.new], Side.NEGATIVE)

    def praise(self) -> Iterator[Finding]:
        """What draws more complaints than praise is no strength."""
        complaints = {key: share.count for key, share in self.summary.whole.complaints.items()}
        liked = [topic for topic in self.summary.praise if topic.reviews.count > complaints.get(topic.aspect, 0)]
        yield from self.topics("praise", "good", liked, Side.POSITIVE)

    def groups(self) -> Iterator[Finding]:
        """The worst group, and a group's own complaint; failing those, the best; failing that, why there is none."""
        named = self._named_groups()
        large = {tag: group for tag, group in named.items() if not group.counts.small}
        worse, better = ([tag for tag in large if large[tag].standing == each] for each in ("worse", "better"))
        found = [self._group("worse_group", "bad", tag, large[tag]) for tag in worse[:_MAX_OF_A_KIND]]
        if cells := [(tag, key) for tag, group in large.items() for key in group.stands_out_for]:
            tag, key = max(cells, key=lambda cell: large[cell[0]].counts.complaints[cell[1]].low)
            found.append(self._hot_spot(tag, large[tag], key))
        if found:
            yield from found
        elif better:
            yield self._group("better_group", "good", better[-1], large[better[-1]])
        elif len(large) > 1 and self.summary.whole.negative.count:
            yield self._group("like_groups", "plain", *next(iter(large.items())))
        elif len(named) > 1 and len(large) < 2 and not self.summary.whole.small:
            yield self._finding("small_groups", "plain", small=SMALL)

    def _named_groups(self) -> dict[str, Group]:
        return {self.tags.group(index): group for index, group in enumerate(self.summary.groups) if not group.merged}

    def _group(self, kind: str, tone: str, tag: str, group: Group) -> Finding:
        counted = group.counts.negative
        here = self._negative(counted, group.counts.estimated_negative)
        rest = self._negative(self.summary.whole.negative.without(counted), group.estimated_elsewhere)
        name = self.say.group(group.name)
        return self._finding(kind, tone, f"{tag} negative", counted.count, group=name, here=here, rest=rest)

    def _hot_spot(self, tag: str, group: Group, key: str) -> Finding:
        here = group.counts.complaints[key]
        rest = self.summary.whole.complaints[key].without(here)
        names = {"group": self.say.group(group.name), "name": shortened(self.summary.name(key))}
        show = f"{tag} {self.tags.topic(key)}"
        return self._finding("hot_spot", "bad", show, here.count, here=here, rest=rest, **names)

    def trend(self) -> Iterator[Finding]:
        """The whole's course, then the complaints and the groups that are getting worse."""
        summary, trend = self.summary, self.summary.trend
        if trend is None or trend.negative is None or not summary.whole.negative.count + len(trend.rising):
            return
        overall = trend.negative
        # "No clear change" would seem to deny a difference from the period before.
        if overall.real or summary.against is None or summary.against.name is not None:
            yield self._change(overall.kind, _TONES.get(overall.kind, "plain"), trend, overall, "negative")
        parts = [
            self._change("rising", "bad", trend, rise, self.tags.topic(key), name=shortened(summary.name(key)))
            for key, rise in list(trend.rising.items())[:_MAX_OF_A_KIND]
        ]
        groups = {} if overall.kind == "worse" else self._named_groups()  # or each would repeat the whole's news
        worsening = [
            self._change("worsening_group", "bad", trend, change, f"{tag} negative", group=self.say.group(group.name))
            for tag, group in groups.items()
            if len(groups) > 1 and (change := group.trend and group.trend.negative) and change.kind == "worse"
        ]
        for index, part in enumerate(parts + worsening[:_MAX_OF_A_KIND]):
            text = self.say("findings.even_so", text=part.text) if not index and overall.kind != "worse" else part.text
            yield Finding(part.kind, part.tone, text, part.show, part.count)

    def _change(self, kind: str, tone: str, trend: Trend, change: Change, tag: str, **names: str) -> Finding:
        say = self.say
        text = say(
            f"findings.{kind}",
            before=self._negative(change.before, change.estimated_before),
            after=self._negative(change.after, change.estimated_after),
            since=say.since(change.since, trend.unit),
            earlier=say.stretch(*change.earlier, trend.unit),
            # Where the earlier side is not all that came before, the sentence says what it is.
            then=say("findings.then", earlier=say.stretch(*change.earlier, trend.unit)) if change.baseline else "",
            **names,
        )
        if kind == "worse" and change.worst_so_far:
            text += say("findings.worst", period=say.period(change.since, trend.unit), unit=say(f"nouns.{trend.unit}"))
        if kind == "spike":
            return Finding(kind, tone, text, f"{self.tags.periods(*change.earlier)} {tag}", change.before.count)
        return Finding(kind, tone, text, f"{self.tags.periods(change.since)} {tag}", change.after.count)

    def stars(self) -> Iterator[Finding]:
        if (ratings := self.summary.ratings) is None:
            return
        if ratings.doubtful:
            yield self._finding("doubtful_stars", "plain")
        elif count := len(ratings.disagreements):
            values = {"n": count, "high": ratings.high_but_negative, "low": ratings.low_but_positive}
            yield self._finding("stars", "plain", "disagree", count, **values)
