"""Every figure in the report. The page and the JSON are two ways to write it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from baobian.analyzer import Analyzer
from baobian.aspects import choose_aspects
from baobian.reporting.counts import Counts
from baobian.reporting.entry import Entry, Labels, Side
from baobian.reporting.groups import Group, compare_groups
from baobian.reporting.judging import judge
from baobian.reporting.periods import Unit, lay_out
from baobian.reporting.quotes import Quoter
from baobian.reporting.ratings import Ratings, compare_ratings
from baobian.reporting.reading import Export
from baobian.reporting.topics import Topic, TopicFinder
from baobian.reporting.trend import Trend, find_trend
from baobian.tables.labels import LabelSet


@dataclass(frozen=True, slots=True)
class Summary:
    """The figures for one export.

    Attributes:
        not_scored: The rows with no verdict, by reason.
        flags: The scored rows that have each flag.
        unexplained: The negative reviews that blame no aspect.
        subjects: For a model with no negative label, the aspects that are mentioned.
    """

    export: Export
    language: str
    labels: Labels
    whole: Counts
    not_scored: dict[str, int]
    flags: dict[str, int]
    corrected: int
    complaints: list[Topic]
    unexplained: Topic
    praise: list[Topic]
    subjects: list[Topic]
    groups: list[Group]
    trend: Trend | None
    ratings: Ratings | None

    def name(self, aspect: str) -> str:
        return next(topic.name for topic in self.complaints + self.praise + self.subjects if topic.aspect == aspect)


def summarise(
    export: Export,
    analyzer: Analyzer,
    *,
    aspect_set: str | None = None,
    language: str | None = None,
    period: Unit | None = None,
    advance: Callable[[int], None] = lambda rows: None,
) -> Summary:
    """Judge the export's entries and count them. `advance` hears of each batch's size."""
    entries = export.entries
    calendar = lay_out(entries, period)  # before the slow part, since it can refuse
    labels = Labels.of(LabelSet(analyzer.labels, analyzer.polarities))
    aspects = choose_aspects((entry.text for entry in entries), aspect_set)
    judge(entries, analyzer, labels, aspects, advance)

    scored = [entry for entry in entries if entry.label is not None]
    language = language or _language(scored or entries)
    topics = TopicFinder(scored, analyzer, labels, aspects, language, Quoter(analyzer, language))
    complaints = topics.ranked(Side.BLAME)
    whole = Counts.of(entries, labels, [topic.aspect for topic in complaints])
    return Summary(
        export=export,
        language=language,
        labels=labels,
        whole=whole,
        not_scored=dict(Counter(entry.flags[0] for entry in entries if entry.label is None).most_common()),
        flags=dict(Counter(flag for entry in scored for flag in entry.flags).most_common()),
        corrected=sum(entry.corrected for entry in entries),
        complaints=complaints,
        unexplained=topics.unexplained(),
        praise=topics.ranked(Side.PRAISE),
        subjects=[] if labels.can_blame else topics.ranked(Side.NEITHER),
        groups=[] if export.by is None else compare_groups(entries, labels, whole),
        trend=None if calendar is None else find_trend(calendar, labels, list(whole.complaints)),
        ratings=compare_ratings(entries, labels, export.star_scales),
    )


def _language(entries: Sequence[Entry]) -> str:
    return "zh" if 2 * sum(entry.language == "zh" for entry in entries) > len(entries) else "en"
