"""Texts that a platform wrote where the buyer wrote none."""

import os
import re
from functools import cache, lru_cache
from pathlib import Path

from baobian.errors import BaobianError
from baobian.text.normalise import fold

_OWN_LIST_VARIABLE = "BAOBIAN_PLACEHOLDERS"
_PUNCTUATION = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d+")
_BRACKETED = re.compile(r"\s*[\[(<【（].+[\])>】）]\s*")
_TWO_LETTERS = re.compile(r"[A-Za-z] ?[A-Za-z](?=[ -~])")  # with no accent to follow
_MAX_LENGTH = 200


def is_placeholder(text: str) -> bool:
    """Whether the whole text is on our list, or on the one that BAOBIAN_PLACEHOLDERS names."""
    own_list = os.environ.get(_OWN_LIST_VARIABLE)
    opening = match[0] if (match := _TWO_LETTERS.match(text)) else text[:1]
    if len(text) > _MAX_LENGTH or not _may_open(opening, own_list):
        return False
    key, listed = _key(text), _listed(own_list)
    return key in listed or (bool(_BRACKETED.fullmatch(text)) and f"[{key}]" in listed)


@lru_cache(maxsize=8192)
def _may_open(opening: str, own_list: str | None) -> bool:
    """Most texts are ruled out by their first character or two, and need not be folded."""
    initial = _key(opening)
    return any(key.startswith(initial) for key in _listed(own_list))


def _key(text: str) -> str:
    return _NUMBER.sub("0", _PUNCTUATION.sub("", fold(text))).casefold()


@cache
def _listed(own_list: str | None) -> frozenset[str]:
    lines = Path(__file__).with_name("placeholders.txt").read_text(encoding="utf-8").splitlines()
    if own_list:
        try:
            lines += Path(own_list).read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeDecodeError) as error:
            raise BaobianError(
                f"{_OWN_LIST_VARIABLE} names {own_list}, which can't be read: {error}.\n"
                "Point it at a UTF-8 file with one placeholder a line, or unset it."
            ) from error
    entries = (line for line in lines if not line.startswith("#") and _key(line))
    return frozenset(f"[{_key(line)}]" if line.startswith("[[") else _key(line) for line in entries)
