"""A theme, and the edits that a user can make to a list of them. Each edit returns a new list."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, TypeAlias

import numpy as np

from baobian.errors import BaobianError
from baobian.formatting import quoted
from baobian.themes.opinions import Indices
from baobian.themes.space import NONE, Embed, pack

LANGUAGES = ("en", "zh")


@dataclass(frozen=True, slots=True)
class Theme:
    """Something that reviews judge.

    Attributes:
        key: What files and figures know it by. Renaming keeps it.
        names: What to call it, by language.
        examples: Some of its terms and opinions, by which it is known again in another export.
        vectors: Those of the examples that draw opinions from other themes, as `space.pack` stores them.
        merge_into: The key of the theme that its opinions count for.
        hidden: Its opinions count for no theme.
        new: The earlier themes, from a file or a project, did not have it.
    """

    key: str
    names: dict[str, str] = field(default_factory=dict)
    examples: tuple[str, ...] = ()
    vectors: dict[str, bytes] = field(default_factory=dict, repr=False)
    merge_into: str | None = None
    hidden: bool = False
    new: bool = False

    def name(self, language: str) -> str:
        """In another language if it has none in this one, and failing that its key."""
        return self.names.get(language) or next(iter(self.names.values()), self.key)


Themes: TypeAlias = tuple[Theme, ...]


def rename(themes: Themes, key: str, name: str) -> Themes:
    return _edited(themes, key, names=dict.fromkeys(LANGUAGES, _checked(name)))


def hide(themes: Themes, key: str, hidden: bool = True) -> Themes:
    return _edited(themes, key, hidden=hidden)


def merge(themes: Themes, key: str, into: str | None) -> Themes:
    """Count one theme's opinions for another. None parts them again."""
    if into is not None and index_of(themes, key) in _chain(themes, index_of(themes, into)):
        raise BaobianError(f"{quoted(key)} would be merged into itself.\nMerge it into another theme.")
    return _edited(themes, key, merge_into=into)


def add(themes: Themes, name: str, examples: Sequence[str], embed: Embed) -> Themes:
    """With one more theme at the end, for the opinions that are like its name or its examples."""
    name = _checked(name)
    phrases = tuple(dict.fromkeys(filter(None, map(str.strip, [name, *examples]))))
    key = new_key(name, {theme.key for theme in themes})
    return *themes, Theme(key, dict.fromkeys(LANGUAGES, name), phrases, embedded(phrases, embed))


def embedded(phrases: Sequence[str], embed: Embed) -> dict[str, bytes]:
    return dict(zip(phrases, map(bytes, pack(embed(phrases))), strict=True)) if phrases else {}


def counted_as(themes: Themes) -> Indices:
    """The theme that each one's opinions count for, or `NONE`. One more `NONE` at the end serves the index `NONE`."""
    ends = (_chain(themes, index)[-1] for index in range(len(themes)))
    return np.array([*(NONE if themes[end].hidden else end for end in ends), NONE], np.int32)


def index_of(themes: Themes, key: str) -> int:
    for index, theme in enumerate(themes):
        if theme.key == key:
            return index
    raise BaobianError(f"There is no theme {quoted(key)}.\nName one by its key.")


def new_key(name: str, taken: Container[str]) -> str:
    stem = "_".join(re.findall(r"[^\W_]+", name.lower())) or "theme"
    return next(key for number in count(1) if (key := stem if number == 1 else f"{stem}_{number}") not in taken)


def _chain(themes: Themes, index: int) -> list[int]:
    """A theme, the one that it is merged into, and so on."""
    chain = [index]
    while (into := themes[chain[-1]].merge_into) is not None:
        chain.append(index_of(themes, into))
    return chain


def _edited(themes: Themes, key: str, **changes: Any) -> Themes:
    index = index_of(themes, key)
    return *themes[:index], replace(themes[index], **changes), *themes[index + 1 :]


def _checked(name: str) -> str:
    if not name.strip():
        raise BaobianError("The theme's name is blank.\nGive it one.")
    return " ".join(name.split())
