"""Real words from the reviews, with the ones that judge marked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from baobian.model.heads import TOPIC_WIDTH
from baobian.reporting.annotated import Annotated, Mentions
from baobian.reporting.columnar import NONE, Mask, strings
from baobian.reporting.contacts import Shown

_MAX_PASSAGE_BYTES = 100  # in UTF-8, where a Chinese character says about as much as three letters
_MIN_PASSAGE_BYTES = 9
_CONTEXT_BYTES = 45  # on either side: fifteen Chinese characters, or about eight English words
_MAX_QUOTED_LENGTH = 240
_CUT_WORD_AT_START, _CUT_WORD_AT_END = re.compile(r"^[A-Za-z']*[^\w•]*"), re.compile(r"[A-Za-z']*$")


@dataclass(frozen=True, slots=True)
class Quote:
    """An excerpt of a review. `passage` is the part of `text` on the topic, and `marks` are the words that judge."""

    file: str
    sheet: str | None
    row: int
    group: str
    date: str | None
    text: str
    passage: tuple[int, int]
    marks: list[tuple[int, int]]


class Quoter:
    """Remembers what it has quoted, so that one review does not speak for every topic."""

    def __init__(self, rows: Annotated, language: str, shown: Shown) -> None:
        self._rows, self._shown = rows, shown
        self._in_language = rows.chinese == (language == "zh")
        self._unused = np.ones(len(rows), bool)

    def choose(self, mentions: Mentions, most: int, issues: Sequence[int] = ()) -> list[Quote]:
        """Clear, short, in the reader's language, typical, and between them showing the `issues`, in their order."""
        rows, review = self._rows, mentions.review
        passages = strings(rows.passages(mentions))
        sizes = np.array([len(passage.encode()) for passage in passages])
        agreeing = ~rows.stars_disagree[review] & (rows.side[review] == mentions.side)
        readable = (sizes >= _MIN_PASSAGE_BYTES) & (sizes <= _MAX_PASSAGE_BYTES)
        readable &= mentions.end - mentions.start > 1  # a lone "a" is a scrap of some other opinion
        in_language = self._in_language[review]
        in_language &= in_language.sum() > 1  # the only one in its language is often a stray
        # Each criterion outweighs all that follow it.
        merit = 128 * agreeing + 32 * readable + 16 * in_language + 8 * ~mentions.uncertain
        merit = merit + 4 * self._typical(mentions) + mentions.confidence * rows.confidence[review]
        unshown, left = np.zeros(len(mentions)), np.ones(len(mentions), bool)
        for rank, issue in enumerate(issues):
            unshown[mentions.issue == issue] = 1 + 2 / (1 + rank)
        quotes: list[Quote] = []
        while left.any() and len(quotes) < most:
            best = np.where(left, merit + 64 * self._unused[review] + unshown, -1).argmax()
            quotes.append(self.quote(mentions.take(np.array([best]))))
            self._unused &= rows.export.text != rows.export.text[review[[best]]]
            unshown[mentions.issue == mentions.issue[best]] = 0
            left &= passages != passages[[best]]
        return quotes

    def _typical(self, mentions: Mentions) -> Mask:
        """The half that is nearest to their centre. A theme's strays make poor examples of it."""
        if not len(mentions) or (mentions.id == NONE).any():
            return np.zeros(len(mentions), bool)
        vectors = self._rows.opinions.vectors[mentions.id, :TOPIC_WIDTH].astype(np.float32)
        nearness = vectors @ vectors.mean(axis=0)
        typical: Mask = nearness >= np.median(nearness)
        return typical

    def quote(self, mention: Mentions) -> Quote:
        export, review = self._rows.export, int(mention.review[0])
        start, end = (int(each[0]) for each in mention.passages)
        text, end = self._shown.text(review), min(end, start + _MAX_QUOTED_LENGTH)
        before, after = (
            _shortened(text[:start].lstrip(), keep_end=True),
            _shortened(text[end:].rstrip(), keep_end=False),
        )
        left, right = (len(before) + min(int(edge[0]), end) - start for edge in (mention.start, mention.end))
        file, sheet, _ = export.origins[export.origin[review]]
        return Quote(
            file=file,
            sheet=sheet,
            row=int(export.row[review]),
            group=self._shown.group(review),
            date=export.iso_date(review),
            text=before + text[start:end] + after,
            passage=(len(before), len(before) + end - start),
            marks=[] if mention.id[0] == NONE else [(left, right)],
        )


def _shortened(context: str, *, keep_end: bool) -> str:
    encoded = context.encode()
    if len(encoded) <= 1.5 * _CONTEXT_BYTES:
        return context
    if keep_end:
        return "…" + _CUT_WORD_AT_START.sub("", encoded[-_CONTEXT_BYTES:].decode(errors="ignore"))
    return _CUT_WORD_AT_END.sub("", encoded[:_CONTEXT_BYTES].decode(errors="ignore")).rstrip() + "…"
