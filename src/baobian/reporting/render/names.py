"""Shorten long names, and keep them apart."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, takewhile
from unicodedata import east_asian_width

MAX_WIDTH = 60  # in Latin letters; a Chinese character is as wide as two
_LEAD = 8  # of the shared text before the point where two names part


def width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def shortened(name: str) -> str:
    """Both ends are kept, since a product's name often starts with its brand and ends with its model."""
    name = " ".join(name.split())
    if _head(name, MAX_WIDTH) == name:
        return name
    tail = _head(name[::-1], MAX_WIDTH * 2 // 5)[::-1]
    return f"{_head(name, MAX_WIDTH - width(tail) - 1).rstrip()}…{tail.lstrip()}"


def distinct_names(names: Iterable[str]) -> dict[str, str]:
    """A short form of each name. Those that would look alike show where they part, or failing that, a number."""
    short = {name: shortened(name) for name in names}
    for alike in _collisions(short):
        whole = {name: " ".join(name.split()) for name in alike}
        for name, own in whole.items():
            shared = max(_shared_length(own, whole[other]) for other in alike if other != name)
            head = _head(own, MAX_WIDTH // 3)
            rest = own[max(len(head), shared - _LEAD) :]
            part = _head(rest, MAX_WIDTH - width(head) - 2)
            short[name] = head + "…" * (head + rest != own) + part + "…" * (part != rest)
    for alike in _collisions(short):
        short |= {name: f"{short[name]} ({number})" for number, name in enumerate(sorted(alike), 1)}
    return short


def _collisions(short: dict[str, str]) -> list[list[str]]:
    names = defaultdict(list)
    for name, form in short.items():
        names[form].append(name)
    return [alike for alike in names.values() if len(alike) > 1]


def _shared_length(first: str, second: str) -> int:
    return sum(1 for _ in takewhile(bool, map(str.__eq__, first, second)))


def _head(text: str, room: int) -> str:
    return text[: sum(1 for _ in takewhile(lambda used: used <= room, accumulate(map(width, text))))]
