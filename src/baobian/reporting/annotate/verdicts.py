"""One pass of the model: each review's verdict, and its opinions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from baobian.analyzer import Analyzer
from baobian.aspects import Aspect, AspectSet, find_aspects
from baobian.model.heads import TOPIC_WIDTH, WORDING_WIDTH
from baobian.opinions.opinion import Finding, Opinion
from baobian.progress import Progress
from baobian.reporting.annotated import Annotated, Labels, Mentions
from baobian.reporting.columnar import NONE, Categorical
from baobian.reporting.contacts import mask_contacts
from baobian.reporting.export import Export
from baobian.tables.labels import LabelSet
from baobian.text.scripts import is_chinese
from baobian.themes import Opinions, Theme
from baobian.themes.space import MAX_OTHER

_BATCH_ROWS = 512
_NO_VECTOR = np.zeros(TOPIC_WIDTH + WORDING_WIDTH, np.float16)
_MENTION = np.dtype(
    [
        *((name, np.int32) for name in ("found", "start", "end", "term_start", "term_end")),
        *((name, np.float32) for name in ("confidence", "harm")),
        ("uncertain", bool),
    ]
)


def read_reviews(export: Export, analyzer: Analyzer, aspects: AspectSet | None, progress: Progress | None) -> Annotated:
    """The only themes of these rows are the aspects of the user's set, if there is one."""
    labels = Labels.of(LabelSet(analyzer.labels, analyzer.polarities))
    themes = tuple(_theme(aspects, key) for key in aspects.keys) if aspects else ()
    indices = {theme.key: index for index, theme in enumerate(themes)}
    predicted, flags = list[int](), list[str]()
    probabilities = np.zeros((len(export), len(analyzer.labels)), np.float32)
    records, parts = [np.empty(0, _MENTION)], [Opinions.of([])]
    for first in range(0, len(export), _BATCH_ROWS):
        if progress:
            progress(first, len(export))
        texts, found, batch = export.text[first : first + _BATCH_ROWS].tolist(), [], []
        for review, (prediction, reading) in enumerate(analyzer.read_many(texts), first):
            predicted.append(labels.index(prediction.label))
            flags.append(",".join(prediction.flags))
            probabilities[review] = [prediction.probabilities.get(label, 0) for label in analyzer.labels]
            text = texts[review - first]
            named = find_aspects(text, reading, aspects, analyzer.reader) if aspects else []
            masked = mask_contacts(text)  # names are made of these words, and get forwarded
            for finding, key in _with_aspects(reading.findings, named):
                if finding.other <= MAX_OTHER:
                    found.append((review, masked, finding))
                    batch.append(_record(finding, indices.get(key, NONE)))
        parts.append(Opinions.of(found))
        records.append(np.array(batch, _MENTION))
    if progress:
        progress(len(export), len(export))

    opinions = Opinions.concatenate(parts)
    if not labels.has_negative:  # such a report tells what is mentioned, and not what is blamed
        opinions = replace(opinions, side=np.zeros_like(opinions.side))
    return Annotated(
        export=export,
        labels=labels,
        id=np.arange(len(export)),
        predicted=np.array(predicted, np.int32),
        probabilities=probabilities,
        flags=Categorical.of(flags),
        chinese=np.array([is_chinese(text) for text in export.text], bool),
        topics=themes,
        issues=(),
        mentions=_mentions(np.concatenate(records), opinions),
        opinions=opinions,
        priors=analyzer.priors,
    )


def _theme(aspects: AspectSet, key: str) -> Theme:
    names = {language: aspects.name(key, language) for language in ("en", "zh")}
    return Theme(key, names, terms=tuple(aspects.examples(key, 5)))


def _with_aspects(findings: Sequence[Finding], aspects: Sequence[Aspect]) -> Iterator[tuple[Finding, str]]:
    """Each opinion with its aspect's key, or a blank. An aspect in which the model saw no opinion becomes one."""
    taken = set()
    for aspect in aspects:
        within = [each for each in findings if aspect.start <= each.opinion.start and each.opinion.end <= aspect.end]
        on_term = [each for each in within if _is_on_term(each.opinion, aspect)]
        whole = Opinion(aspect.start, aspect.end, aspect.term_start, aspect.term_end, aspect.prediction)
        for finding in on_term or within or [Finding(whole, 1, 1, 0, 0, _NO_VECTOR)]:
            taken.add(id(finding))
            yield replace(finding, opinion=replace(finding.opinion, prediction=aspect.prediction)), aspect.aspect
    yield from ((finding, "") for finding in findings if id(finding) not in taken)


def _is_on_term(opinion: Opinion, aspect: Aspect) -> bool:
    return (opinion.term_start or 0) < aspect.term_end and aspect.term_start < (opinion.term_end or 0)


def _record(finding: Finding, theme: int) -> tuple[object, ...]:
    opinion, said = finding.opinion, finding.opinion.prediction
    term = (NONE, NONE) if opinion.term_start is None else (opinion.term_start, opinion.term_end)
    return theme, opinion.start, opinion.end, *term, said.confidence, finding.harm, "uncertain" in said.flags


def _mentions(records: np.ndarray, opinions: Opinions) -> Mentions:
    none = np.full(len(records), NONE, np.int32)
    return Mentions(
        **{name: records[name].copy() for name in _MENTION.names or ()},
        id=np.arange(len(records), dtype=np.int32),
        review=opinions.review,
        side=opinions.side,
        topic=none,
        issue=none,
        found_issue=none,
        pinned=records["found"] != NONE,
        corrected=np.zeros(len(records), bool),
    )
