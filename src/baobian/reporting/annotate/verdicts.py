"""Give each review its verdict, and find what it says of each topic."""

import os
from collections.abc import Iterator, Sequence

import numpy as np

from baobian.analyzer import Analyzer
from baobian.aspects import Aspect, choose_aspects, verdicts
from baobian.progress import Progress
from baobian.reporting.annotate.phrases import with_phrases
from baobian.reporting.annotated import Annotated, Labels, Mentions, Topic
from baobian.reporting.columnar import Categorical
from baobian.reporting.export import Export
from baobian.tables.labels import LabelSet
from baobian.text.scripts import is_chinese

_BATCH_ROWS = 2048
_MENTION = np.dtype(
    [
        *((name, np.int32) for name in ("review", "topic", "side", "start", "end", "term_start", "term_end")),
        ("confidence", np.float32),
        ("uncertain", bool),
    ]
)


def annotate(
    export: Export,
    analyzer: Analyzer,
    *,
    aspect_set: str | os.PathLike[str] | None = None,
    earlier: Annotated | None = None,
    progress: Progress | None = None,
) -> Annotated:
    """Run the model over an export. `progress` hears of the reviews done.

    Rows that were annotated `earlier` lend the export their topics, and come first in the result.
    """
    labels = Labels.of(LabelSet(analyzer.labels, analyzer.polarities))
    aspects = choose_aspects((export if earlier is None else earlier.export).text, aspect_set)
    topics = {key: index for index, key in enumerate(aspects.keys)}
    predicted, flags, found = list[int](), list[str](), [np.empty(0, _MENTION)]
    probabilities = np.zeros((len(export), len(analyzer.labels)), np.float32)
    for first in range(0, len(export), _BATCH_ROWS):
        if progress:
            progress(first, len(export))
        texts = export.text[first : first + _BATCH_ROWS].tolist()
        for review, prediction in enumerate(analyzer.predict_many(texts), first):
            predicted.append(labels.index(prediction.label))
            flags.append(",".join(prediction.flags))
            probabilities[review] = [prediction.probabilities.get(label, 0) for label in analyzer.labels]
        found.append(np.fromiter(_mentions(analyzer.aspects_many(texts, aspects), first, topics, labels), _MENTION))
    if progress:
        progress(len(export), len(export))

    records = np.concatenate(found)
    rows = Annotated(
        export=export,
        labels=labels,
        id=np.arange(len(export)),
        predicted=np.array(predicted, np.int32),
        probabilities=probabilities,
        flags=Categorical.of(flags),
        chinese=np.array([is_chinese(text) for text in export.text], bool),
        topics=tuple(Topic(key, {each: aspects.name(key, each) for each in ("en", "zh")}) for key in topics),
        mentions=Mentions(
            **{name: records[name].copy() for name in _MENTION.names or ()}, phrases=np.zeros(len(records), np.uint8)
        ),
        priors=analyzer.priors,
    )
    if earlier is not None:
        rows = earlier.followed_by(rows)
    return with_phrases(rows, analyzer)


def _mentions(
    aspects: Sequence[Sequence[Aspect]], first: int, topics: dict[str, int], labels: Labels
) -> Iterator[tuple[object, ...]]:
    """One record for each review and aspect, with the verdict that `score` gives it."""
    for review, own in enumerate(aspects, first):
        for key, aspect in verdicts(own).items():
            if (said := aspect.prediction).label is not None:
                spans = aspect.start, aspect.end, aspect.term_start, aspect.term_end
                yield review, topics[key], labels.sides[said.label], *spans, said.confidence, "uncertain" in said.flags
