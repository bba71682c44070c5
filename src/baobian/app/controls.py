"""What the bar of filters and the other menus offer for a project."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from baobian.app.files import GROUP
from baobian.app.view import group_header
from baobian.app.wording import AppWording
from baobian.app.workspace import Snapshot

MAX_GROUPS = 200  # the largest; a longer list is of no use in a menu


@dataclass(frozen=True, slots=True)
class Controls:
    """Each mapping goes from the value in the address to the words on screen."""

    dates: tuple[date, date] | None
    has_stars: bool
    group_header: str
    groups: dict[int, str]
    themes: dict[str, str]
    files: dict[int, str]
    rivals: dict[int, str]


def theme_menu(snapshot: Snapshot, say: AppWording) -> list[tuple[str, str]]:
    """The key and the name of each theme that a complaint can be moved to, in the order of the names."""
    themes = (theme for theme in snapshot.rows.topics if not theme.hidden and theme.merge_into is None)
    return sorted(((theme.key, theme.name(say.language)) for theme in themes), key=lambda pair: pair[1].casefold())


def find_controls(snapshot: Snapshot, say: AppWording) -> Controls:
    rows, export, own = snapshot.rows, snapshot.rows.export, snapshot.own
    days = export.day[own & ~np.isnat(export.day)]
    column = export.columns[GROUP]
    sizes = np.bincount(column.codes[own])
    largest = [code for code in np.argsort(-sizes, kind="stable")[:MAX_GROUPS].tolist() if sizes[code]]
    mentions = np.bincount(rows.counted.topic[own[rows.counted.review]])
    themes = [rows.topics[index] for index in np.argsort(-mentions, kind="stable") if mentions[index]]
    return Controls(
        dates=(days.min().item(), days.max().item()) if len(days) else None,
        has_stars=bool(export.stars[own].any()),
        group_header=group_header(snapshot, say),
        groups={code: column.values[code] or say("groups.blank") for code in largest if len(largest) > 1},
        themes={topic.key: topic.name(say.language) for topic in themes},
        files={file.id: file.name for file in snapshot.files if file.added and not file.choices.rival},
        rivals={file.id: file.name for file in snapshot.files if file.added and file.choices.rival},
    )
