"""Where a user has the last word on an opinion's theme: an aspect set, and corrected cells in a scored file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from baobian.aspects import Aspect, AspectSet, find_aspects, load_set, verdicts
from baobian.aspects.sets import BUILT_IN
from baobian.model.heads import TOPIC_WIDTH, WORDING_WIDTH
from baobian.opinions.opinion import Finding, Opinion
from baobian.opinions.reader import OpinionReader, Reading
from baobian.prediction import Prediction
from baobian.reporting.export import NO_ASPECT, Export
from baobian.themes import Theme
from baobian.themes.theme import LANGUAGES

_EXAMPLE_TERMS = 2
_NO_VECTOR = np.zeros(TOPIC_WIDTH + WORDING_WIDTH, np.float16)


class Judged(NamedTuple):
    """An opinion, with the key of its theme if the user decides that."""

    finding: Finding
    key: str | None = None
    corrected: bool = False


@dataclass(frozen=True)
class UserAspects:
    export: Export
    named: AspectSet | None
    reader: OpinionReader

    def judge(self, review: int, reading: Reading) -> Iterator[Judged]:
        """A review's opinions. An aspect in which the model saw no opinion becomes one."""
        text, taken = self.export.text[review], set[int]()
        aspects = find_aspects(text, reading, self._set, self.reader) if self.named or self.export.aspects else []
        corrections = self._corrections(review, aspects) if reading.normalised else {}
        unseen = corrections.keys() - {aspect.aspect for aspect in aspects}
        for aspect in aspects:
            if self.named or aspect.aspect in corrections:
                said = corrections.get(aspect.aspect, aspect.prediction)
                for finding in _findings(aspect, reading.findings):
                    taken.add(id(finding))
                    judged = replace(finding, opinion=replace(finding.opinion, prediction=said))
                    yield Judged(judged, aspect.aspect, aspect.aspect in corrections)
        for key in sorted(unseen):
            yield Judged(_unseen(Opinion(0, len(text), None, None, corrections[key])), key, corrected=True)
        yield from (Judged(finding) for finding in reading.findings if id(finding) not in taken)

    def theme(self, key: str) -> Theme:
        if key not in self._set.names:
            return Theme(key, examples=(key.replace("_", " "),))
        names = {language: self._set.name(key, language) for language in LANGUAGES}
        return Theme(key, names, tuple(self._set.examples(key, _EXAMPLE_TERMS)))

    @cached_property
    def _set(self) -> AspectSet:
        """The named set, or else the built-in ones that the export's columns came from, in their order."""
        columns = {key: index for index, key in enumerate(self.export.aspects)}
        used = [each for each in map(load_set, BUILT_IN) if 2 * len(columns.keys() & each.keys) > len(each.keys)]
        return self.named or AspectSet.merge(sorted(used, key=lambda each: columns.get(each.keys[0], len(columns))))

    def _corrections(self, review: int, aspects: Sequence[Aspect]) -> dict[str, Prediction]:
        """The cells that are not what `score` wrote. One that was emptied takes no side."""
        written = {key: aspect.prediction.label for key, aspect in verdicts(aspects).items()}
        return {
            key: Prediction("neutral" if cell == NO_ASPECT else cell, 1.0)
            for key, column in self.export.aspects.items()
            if (cell := column[review]) and cell != written.get(key, NO_ASPECT)
        }


def _findings(aspect: Aspect, findings: Sequence[Finding]) -> list[Finding]:
    within = [each for each in findings if aspect.start <= each.opinion.start and each.opinion.end <= aspect.end]
    on_term = [
        each
        for each in within
        if (each.opinion.term_start or 0) < aspect.term_end and aspect.term_start < (each.opinion.term_end or 0)
    ]
    whole = Opinion(aspect.start, aspect.end, aspect.term_start, aspect.term_end, aspect.prediction)
    return on_term or within or [_unseen(whole)]


def _unseen(opinion: Opinion) -> Finding:
    return Finding(opinion, certainty=1, subject=1, other=0, harm=0, about=_NO_VECTOR)
