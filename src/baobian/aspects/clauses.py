"""Cut a review into clauses, and note how each is tied to the one before."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

from baobian.aspects import cues
from baobian.aspects.lexicon import Mention, Role
from baobian.text.scripts import HAN


class Link(IntEnum):
    """From the closest tie to the loosest."""

    AND = 0
    PAUSE = 1
    TURN = 2
    STOP = 3
    BREAK = 4  # the text's edge, or a form's next heading


@dataclass
class Clause:
    """A stretch of `text`, and its tie to the clause before. Most are never looked into, so the rest is lazy."""

    text: str
    start: int
    end: int
    link: Link
    mentions: Sequence[Mention]

    @cached_property
    def aspects(self) -> frozenset[str]:
        return frozenset(mention.aspect for mention in self.mentions)

    @cached_property
    def has_opinion(self) -> bool:
        return self._implies or bool(cues.OPINION.search(self._without_terms))

    @cached_property
    def is_bare(self) -> bool:
        """Whether it names its subjects and says nothing of them."""
        return bool(self.mentions) and not self._implies and not cues.FILLER.sub("", self._without_terms)

    @property
    def is_heading(self) -> bool:
        if not _COLON.match(self.text, self.end):
            return False
        return (self.is_bare or self.end - self.start <= _LONGEST_HEADING) and not self.has_opinion

    @property
    def _implies(self) -> bool:
        return any(mention.role is Role.IMPLIED for mention in self.mentions)

    @cached_property
    def _without_terms(self) -> str:
        edges = [self.start, *(edge for mention in self.mentions for edge in (mention.start, mention.end)), self.end]
        return " ".join(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


_CUT = re.compile(
    rf"""
    (?![a-z](?<=[a-z][a-z]))(?:   # nothing below begins inside a word, and trying there doubles the time
      (?P<STOP>[。!?;\n]+|(?<!\bmr)(?<!\bdr)(?<!\bvs)(?<!\bmrs)(?<!\.[a-z])\.(?![.\d])|\.(?=\ |$))
    | (?P<TURN>{cues.TURN}|{cues.CONCESSION})
    | (?P<AND>{cues.AND})
    | (?P<PAUSE>(?<!\d)[,:]|[,:](?!\d)|\.{{2,}}|[~—|()【】]+|\ -+\ |--+
        | (?<=[{HAN}])\ (?![a-z\d])|(?<![a-z\d])\ (?=[{HAN}]))   # in Chinese, a space is a comma
    )
    """,
    re.VERBOSE,
)
_CONCESSION = re.compile(cues.CONCESSION)
_WORDS = re.compile(r"\S(?:.*\S)?", re.DOTALL)
_COLON = re.compile(r" ?[:】]")
_CHINESE = re.compile(rf"[{HAN}]")
_ADJECTIVES = re.compile(rf"(?: (?:{cues.OPINION.pattern})){{1,2}} ")
_LEADS_ON = "的很太不没有是在对比跟"  # a term after one of these belongs to the same clause
_LONGEST_HEADING = 6
_WINDOW = 200  # characters of a clause that are read on either side of its terms


def cut_clauses(text: str, mentions: Sequence[Mention]) -> list[Clause]:
    """The clauses of a normalised, lower-cased text, without the marks and conjunctions between them."""
    starts = [mention.start for mention in mentions]
    clauses: list[Clause] = []
    link, done = Link.BREAK, 0
    conceding = False
    for cut_start, cut_end, next_link in _cuts(text, mentions):
        if words := _WORDS.search(text, done, cut_start):
            inside = mentions[bisect_left(starts, words.start()) : bisect_left(starts, words.end())]
            for start, end, own in _split_run_on(text, *words.span(), inside):
                clauses.append(_clause(text, start, end, link, own))
                link = Link.PAUSE
            # "Although it is small, it is clean" turns at the comma.
            link = Link.TURN if conceding and next_link is Link.PAUSE else next_link
            conceding &= next_link is Link.AND
        elif next_link is Link.AND and link is Link.PAUSE:
            link = Link.AND
        else:
            link = max(link, next_link)
        conceding |= next_link is Link.TURN and bool(_CONCESSION.fullmatch(text, cut_start, cut_end))
        done = max(done, cut_end)
    return clauses


def _cuts(text: str, mentions: Sequence[Mention]) -> list[tuple[int, int, Link]]:
    in_terms = {place for mention in mentions for place in range(mention.start, mention.end)}  # "fish and chips"
    cuts = [(*cut.span(), Link[cut.lastgroup or ""]) for cut in _CUT.finditer(text) if cut.start() not in in_terms]
    return sorted([*cuts, *((place, place, Link.BREAK) for place in {*_headings(text, mentions), len(text)})])


def _headings(text: str, mentions: Sequence[Mention]) -> Iterator[int]:
    """Where a form's headings begin, even when the export has lost the line breaks: 外形外观:好看屏幕音效:一般."""
    if ":" not in text:
        return
    yield from (match.start() for match in cues.HEADING.finditer(text))
    starts = {mention.end: mention.start for mention in mentions if mention.role is Role.SUBJECT}
    for start in (mention.start for mention in mentions if text.startswith(":", mention.end)):
        while start in starts:  # two subjects can make one heading
            start = starts[start]
        if _CHINESE.match(text, start) and text[start - 1] not in _LEADS_ON:
            yield start


def _split_run_on(
    text: str, start: int, end: int, mentions: Sequence[Mention]
) -> Iterator[tuple[int, int, Sequence[Mention]]]:
    """质量很好物流太慢 is two clauses, and so is "nice quality slow shipping"."""
    first = 0
    for place, (before, mention) in enumerate(pairwise(mentions), start=1):
        if mention.role is Role.IMPLIED or mention.aspect == before.aspect:
            continue
        if _CHINESE.match(text, mention.start):
            judged = before.role is Role.IMPLIED or cues.OPINION.search(text, before.end, mention.start)
            if judged and mention.end < end and text[mention.start - 1] not in _LEADS_ON:
                yield start, mention.start, mentions[first:place]
                start, first = mention.start, place
        elif _ADJECTIVES.fullmatch(text, before.end, mention.start) and _ADJECTIVES.fullmatch(
            f" {text[start : before.start]}"
        ):
            yield start, before.end, mentions[first:place]
            start, first = before.end + 1, place
    yield start, end, mentions[first:]


def _clause(text: str, start: int, end: int, link: Link, mentions: Sequence[Mention]) -> Clause:
    """Of a text that runs on with no punctuation, only the neighbourhood of the terms is read."""
    first, last = (mentions[0].start, mentions[-1].end) if mentions else (start, start)
    return Clause(text, max(start, first - _WINDOW), min(end, last + _WINDOW), link, mentions)
