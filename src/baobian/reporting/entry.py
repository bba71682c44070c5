"""One review as the report sees it, and the labels that it can have."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Self

from baobian.tables.date_spellings import Dated
from baobian.tables.labels import LabelSet, side
from baobian.tables.spellings import LEVELS, label_key
from baobian.text.scripts import HAN

_CHINESE = re.compile(f"[{HAN}]")


class Side(IntEnum):
    BLAME = -1
    NEITHER = 0
    PRAISE = 1


def disagree(stars: int | None, side: Side) -> bool:
    """Three stars, or neutral words, disagree with nothing."""
    return stars is not None and (stars - 3) * side < 0


@dataclass(frozen=True, slots=True)
class Labels:
    """A model's labels, each with its side. Labels such as "question" and "spam" take none."""

    sides: dict[str, Side]

    @classmethod
    def of(cls, labels: LabelSet) -> Self:
        polarities = labels.polarities or [LEVELS.get(label_key(name), 0) for name in labels.names]
        sides = (Side(side(polarity)) for polarity in polarities)
        return cls(dict(zip(labels.names, sides, strict=True)))

    @property
    def can_blame(self) -> bool:
        return Side.BLAME in self.sides.values()


class Mention(NamedTuple):
    """What a review says of one aspect, in `text[start:end]`. `term` is the word that brought it up."""

    aspect: str
    side: Side
    start: int
    end: int
    term: str
    confidence: float


@dataclass(slots=True)
class Entry:
    """A row of an export. Reading fills in what the file says, and judging the rest.

    Attributes:
        stars: One to five, whatever the file's own scale.
        label: None if the row was not scored, and then the first of `flags` says why.
        corrected: Whether the label is the file's and not the model's.
        mentions: One for each aspect, however often the review comes back to it.
    """

    file: str
    row: int
    text: str
    group: str = ""
    dated: Dated | None = None
    stars: int | None = None
    label: str | None = None
    corrected: bool = False
    side: Side = Side.NEITHER
    confidence: float = 0.0
    flags: tuple[str, ...] = ()
    mentions: tuple[Mention, ...] = ()

    def aspects(self, side: Side) -> list[str]:
        return [mention.aspect for mention in self.mentions if mention.side is side]

    @property
    def language(self) -> str:
        return "zh" if _CHINESE.search(self.text) else "en"

    @property
    def stars_disagree(self) -> bool:
        return disagree(self.stars, self.side)

    @property
    def is_unexplained(self) -> bool:
        """Whether it is negative, and blames no aspect."""
        return self.side is Side.BLAME and not self.aspects(Side.BLAME)
