"""One pass of the model: each review's verdict, and its opinions."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from baobian.analyzer import Analyzer
from baobian.aspects import AspectSet
from baobian.model.hardware import usable_cores
from baobian.model.probe import Vectors, stack
from baobian.progress import Progress
from baobian.reporting.annotate.aspects import Judged, UserAspects
from baobian.reporting.annotated import Annotated, Labels, Mentions
from baobian.reporting.columnar import NONE, Categorical
from baobian.reporting.contacts import mask_contacts
from baobian.reporting.export import Export
from baobian.tables.labels import LabelSet
from baobian.text.intake import in_chunks
from baobian.text.scripts import is_chinese
from baobian.themes import Opinions
from baobian.themes.space import MIN_CERTAINTY

# Progress is told, and a cancel is heard, between batches. So a batch of long reviews has fewer of them.
_BATCH_ROWS = 512
_CHARACTERS_A_CORE = 8_000
_MENTION = np.dtype(
    [
        *((name, np.int32) for name in ("found", "start", "end", "term_start", "term_end")),
        *((name, np.float32) for name in ("confidence", "harm")),
        *((name, bool) for name in ("uncertain", "corrected")),
    ]
)


def read_reviews(export: Export, analyzer: Analyzer, aspects: AspectSet | None, progress: Progress | None) -> Annotated:
    """The only themes of these rows are the aspects that the user named or corrected."""
    labels = Labels.of(LabelSet(analyzer.labels, analyzer.polarities))
    user = UserAspects(export, aspects, analyzer.reader)
    indices = {key: index for index, key in enumerate(aspects.keys if aspects else ())}
    predicted, flags, vectors = list[int](), list[str](), list[Vectors | None]()
    probabilities = np.zeros((len(export), len(analyzer.labels)), np.float32)
    records, parts = [np.empty(0, _MENTION)], [Opinions.of([])]
    for texts in in_chunks(export.text, _CHARACTERS_A_CORE * usable_cores(), _BATCH_ROWS):
        first, found, batch = len(predicted), [], []
        if progress:
            progress(first, len(export))
        for review, (prediction, reading) in enumerate(analyzer.read_many(texts), first):
            predicted.append(labels.index(prediction.label))
            flags.append(",".join(prediction.flags))
            vectors.append(reading.vector)
            probabilities[review] = [prediction.probabilities.get(label, 0) for label in analyzer.labels]
            masked = mask_contacts(texts[review - first])  # names are made of these words, and get forwarded
            for judged in user.judge(review, reading):
                if judged.corrected or not judged.finding.is_about_other:
                    theme = NONE if judged.key is None else indices.setdefault(judged.key, len(indices))
                    found.append((review, masked, judged.finding))
                    batch.append(_record(judged, theme))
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
        topics=tuple(map(user.theme, indices)),
        issues=(),
        mentions=_mentions(np.concatenate(records), opinions),
        opinions=opinions,
        priors=analyzer.priors,
        vectors=stack(vectors),
        encoder=analyzer.reader.checksum,
    )


def _record(judged: Judged, theme: int) -> tuple[object, ...]:
    opinion, said = judged.finding.opinion, judged.finding.opinion.prediction
    term = (NONE, NONE) if opinion.term_start is None else (opinion.term_start, opinion.term_end)
    certainty = judged.finding.certainty * (said.confidence or 0)
    marks = "uncertain" in said.flags or certainty < MIN_CERTAINTY, judged.corrected
    return theme, opinion.start, opinion.end, *term, said.confidence, judged.finding.harm, *marks


def _mentions(records: NDArray[np.void], opinions: Opinions) -> Mentions:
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
    )
