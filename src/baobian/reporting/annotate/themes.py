"""Give the opinions of annotated rows their themes and issues."""

from dataclasses import replace

import numpy as np

from baobian.reporting.annotated import Annotated, Mentions, Side
from baobian.reporting.columnar import NONE, Integers
from baobian.themes import Themes, find_issues, find_themes
from baobian.themes.matching import adopt
from baobian.themes.space import Embed

_SURE_SIDE = 0.8


def with_found_themes(rows: Annotated, embed: Embed, saved: Themes | None, earlier: Themes | None) -> Annotated:
    """`rows.topics` are kept, and begin with the `earlier` ones. The `saved` ones have the last word."""
    mentions, opinions = rows.mentions, rows.opinions
    found, pinned = rows.by_opinion(mentions.found, NONE), rows.by_opinion(mentions.pinned, True)
    themes, found = find_themes(opinions, embed, rows.topics, found, pinned)
    mentions = _settled(mentions, found[mentions.id])
    if earlier is not None:
        themes = tuple(replace(theme, new=index >= len(earlier)) for index, theme in enumerate(themes))
    if saved is not None:
        kept = [theme.key for theme in rows.topics]
        themes, found = adopt(saved, opinions, themes, found, embed, kept)
    issues, issue = find_issues(opinions, found)
    mentions = _overruled(replace(mentions, found=found[mentions.id], found_issue=issue[mentions.id]), len(themes))
    return replace(rows, topics=themes, issues=issues, mentions=mentions).with_themes(themes)


def _settled(mentions: Mentions, found: Integers) -> Mentions:
    """A doubtful complaint gets a theme only if it fits well. That leaves just its side in doubt."""
    placed = (mentions.side == Side.NEGATIVE) & ~mentions.pinned & (found != NONE)
    return replace(mentions, uncertain=np.where(placed, mentions.confidence < _SURE_SIDE, mentions.uncertain))


def _overruled(mentions: Mentions, themes: int) -> Mentions:
    """A corrected cell is all that its review says of that theme."""
    cells = mentions.review.astype(np.int64) * (themes + 1) + mentions.found
    overruled = np.isin(cells, cells[mentions.corrected & (mentions.found != NONE)]) & ~mentions.corrected
    side = np.where(overruled, np.int8(Side.NEUTRAL), mentions.side)
    return replace(mentions, side=side, corrected=mentions.corrected | overruled)
