"""Every figure in the report. The page and the JSON are two ways to write it."""

from dataclasses import dataclass, replace

import numpy as np

from baobian.reporting.aggregate.against import Against, compare
from baobian.reporting.aggregate.counts import Counts, Population
from baobian.reporting.aggregate.groups import Group, compare_groups
from baobian.reporting.aggregate.harm import Harm, find_harm
from baobian.reporting.aggregate.priorities import Priority, prioritise
from baobian.reporting.aggregate.quotes import Quoter
from baobian.reporting.aggregate.ratings import StarAgreement, compare_ratings
from baobian.reporting.aggregate.topics import TopicSummary, summarise_topics
from baobian.reporting.aggregate.trend import Trend, find_trend
from baobian.reporting.annotated import Annotated, Labels
from baobian.reporting.columnar import NONE, Integers, Mask
from baobian.reporting.contacts import Shown
from baobian.reporting.periods import Unit, lay_out
from baobian.reporting.selection import Filter, Selection
from baobian.reporting.statistics import Share

_MIN_GAP, _MIN_GAP_REVIEWS = 0.02, 5  # between the estimated and the counted negative share, for it to matter


@dataclass(frozen=True, slots=True)
class Summary:
    """The figures for some reviews. The texts in them are masked already; those of `rows` are not.

    Attributes:
        rows: The reviews that the figures count.
        filter: What selected them.
        not_scored: The rows with no verdict, by reason.
        flags: The scored rows that have each flag.
        unexplained: The negative reviews that complain of no topic.
        subjects: For a model with no negative label, the topics that are mentioned.
        by: The header of the groups' column.
        shown: Gives the texts and groups of `rows` as they may be shown.
        group: Each review's index into `groups`, or `NONE`.
    """

    rows: Annotated
    filter: Filter
    language: str
    whole: Counts
    not_scored: dict[str, int]
    flags: dict[str, int]
    corrected: int
    fix_first: list[Priority]
    harm: list[Harm]
    complaints: list[TopicSummary]
    unexplained: TopicSummary
    praise: list[TopicSummary]
    subjects: list[TopicSummary]
    by: str | None
    groups: list[Group]
    group: Integers
    trend: Trend | None
    ratings: StarAgreement | None
    against: Against | None
    shown: Shown

    @property
    def labels(self) -> Labels:
        return self.rows.labels

    @property
    def leads_with_estimate(self) -> bool:
        """Whether the true negative share seems far enough from the count of verdicts to be told in its place."""
        estimate, counted = self.whole.estimated_negative, self.whole.negative
        gap = abs(estimate.share - (counted.share or 0)) if estimate else 0
        return not counted.small and gap >= _MIN_GAP and gap * counted.total >= _MIN_GAP_REVIEWS

    @property
    def coverage(self) -> Share:
        """The negative reviews that complain of a theme, of all the negative ones."""
        negative = self.whole.negative.count
        return Share.of(negative - self.unexplained.reviews.count, negative)

    def name(self, key: str) -> str:
        return next(topic.name(self.language) for topic in self.rows.topics if topic.key == key)


def aggregate(
    rows: Annotated,
    selection: Selection | None = None,
    *,
    by: str | None = None,
    period: Unit | None = None,
    language: str | None = None,
    keep_contacts: bool = False,
) -> Summary:
    """Count all the rows, or a selection of them. `by` is one of their export's `columns`."""
    theirs = None if selection is None or selection.theirs is None else rows.take(selection.theirs)
    rows = rows if selection is None else rows.take(selection.ours)
    language = language or rows.language
    shown = Shown(rows.export, by, keep_contacts)
    topics = summarise_topics(rows, language, shown)
    population = Population(rows, [topic.index for topic in topics.complaints])
    whole, calendar = population.whole(), lay_out(rows.export, period)
    groups, group = list[Group](), np.full(len(rows), NONE)
    if by is not None:
        groups, group = compare_groups(population, rows.export.columns[by], whole, calendar, shown)
    filter, against = selection.filter if selection else Filter(), None
    if selection and theirs:
        against = compare(whole, theirs, selection.name and shown.name(selection.name), language)
    flagged, trend = rows.flagged(), None if calendar is None else find_trend(population, calendar)
    return Summary(
        rows=rows,
        filter=replace(filter, where={name: list(map(shown.name, values)) for name, values in filter.where.items()}),
        language=language,
        whole=whole,
        not_scored=_reasons(flagged, ~rows.scored),
        flags=_commonest_first({flag: int((held & rows.scored).sum()) for flag, held in flagged.items()}),
        corrected=int(rows.is_corrected.sum()),
        fix_first=prioritise(topics.costliest, groups, trend),
        harm=find_harm(rows, Quoter(rows, language, shown)),
        complaints=topics.complaints,
        unexplained=topics.unexplained,
        praise=topics.praise,
        subjects=topics.subjects,
        by=None if by is None else rows.export.headers[by],
        groups=groups,
        group=group,
        trend=trend,
        ratings=compare_ratings(rows, shown),
        against=against,
        shown=shown,
    )


def _reasons(flagged: dict[str, Mask], unscored: Mask) -> dict[str, int]:
    """Each row is counted under one flag. `damaged` comes last, since it may not be why the row has no verdict."""
    reasons = {}
    for flag in sorted(flagged, key=lambda flag: flag == "damaged"):
        reasons[flag] = int((unscored & flagged[flag]).sum())
        unscored = unscored & ~flagged[flag]
    return _commonest_first(reasons)


def _commonest_first(counts: dict[str, int]) -> dict[str, int]:
    return {name: count for name, count in sorted(counts.items(), key=lambda item: -item[1]) if count}
