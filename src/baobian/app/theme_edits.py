"""The user's edits to themes, and to the opinions that count for them. `edits` replays them with the others."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Self, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from baobian.errors import BaobianError
from baobian.reporting.annotated import Annotated as Rows
from baobian.reporting.columnar import NONE
from baobian.themes import Theme, Themes, hide, merge, rename
from baobian.themes.matching import match
from baobian.themes.theme import LANGUAGES

MAX_NAME_LENGTH = 60

Name: TypeAlias = Annotated[str, Meta(max_length=MAX_NAME_LENGTH)]


class MoveComplaint(Struct, frozen=True, tag="move"):
    """Count the opinion of that id for the theme of that key, or for none. One that is `dismissed` is no complaint."""

    opinion: Annotated[int, Meta(ge=0, lt=2**31)]
    theme: str | None = None
    dismissed: bool = False

    @property
    def subject(self) -> str:
        return f"opinion {self.opinion}"

    def fits(self, rows: Rows) -> bool:
        return self.opinion < len(rows.opinions)

    def has_theme(self, rows: Rows) -> bool:
        """False once the adding of its theme is undone."""
        return self.theme is None or any(theme.key == self.theme for theme in rows.topics)

    @classmethod
    def apply(cls, rows: Rows, edits: Sequence[Self]) -> Rows:
        latest = {edit.opinion: edit for edit in edits if edit.has_theme(rows)}
        rows = rows.moved({opinion: edit.theme for opinion, edit in latest.items()})
        return rows.dismissed([opinion for opinion, edit in latest.items() if edit.dismissed])


class ThemeEdit(Struct, frozen=True):
    """An edit to the theme of that key."""

    theme: str

    @property
    def subject(self) -> str:
        return f"theme {self.theme}"

    def fits(self, rows: Rows) -> bool:
        return True

    def edited(self, themes: Themes, rows: Rows) -> Themes:
        raise NotImplementedError


class RenameTheme(ThemeEdit, frozen=True, tag="rename"):
    name: Name

    def edited(self, themes: Themes, rows: Rows) -> Themes:
        return rename(themes, self.theme, self.name)


class HideTheme(ThemeEdit, frozen=True, tag="hide"):
    hidden: bool

    def edited(self, themes: Themes, rows: Rows) -> Themes:
        return hide(themes, self.theme, self.hidden)


class MergeTheme(ThemeEdit, frozen=True, tag="merge"):
    into: str | None

    def edited(self, themes: Themes, rows: Rows) -> Themes:
        return merge(themes, self.theme, self.into)


class AddTheme(ThemeEdit, frozen=True, tag="add"):
    """It holds its examples' vectors, so that replaying it needs no model.

    Attributes:
        earlier: The keys of the themes that there were. A later file may bring this theme again, under another key.
    """

    name: str
    examples: tuple[str, ...]
    vectors: tuple[bytes, ...]
    earlier: tuple[str, ...]

    def edited(self, themes: Themes, rows: Rows) -> Themes:
        vectors = dict(zip(self.examples, self.vectors, strict=True))
        added = Theme(self.theme, dict.fromkeys(LANGUAGES, self.name), self.examples, vectors)
        repeats = self._repeats(added, rows)
        merged = (replace(theme, merge_into=added.key) if theme.key in repeats else theme for theme in themes)
        return tuple({theme.key: theme for theme in (*merged, added)}.values())

    def _repeats(self, added: Theme, rows: Rows) -> set[str]:
        """The themes that were found later, and most of whose opinions are like the examples."""
        known = {*self.earlier, added.key}
        if not (later := {index: theme.key for index, theme in enumerate(rows.topics) if theme.key not in known}):
            return set()
        alike, found = (match(rows.opinions, (added,)) != NONE)[rows.mentions.id], rows.mentions.found
        return {key for index, key in later.items() if 2 * alike[found == index].sum() > np.sum(found == index)}


@lru_cache(maxsize=1)  # this compares vectors, and a corrected verdict should not wait for it
def with_theme_edits(rows: Rows, edits: tuple[ThemeEdit, ...]) -> Rows:
    """Any edit can be undone alone, so another may have lost its theme, or close a circle of merges. That one waits."""
    themes = rows.topics
    for edit in edits:
        with suppress(BaobianError):
            themes = edit.edited(themes, rows)
    return rows.with_themes(themes)
