"""Give the opinions of annotated rows their themes and issues."""

from dataclasses import replace

import numpy as np

from baobian.reporting.annotated import Annotated
from baobian.reporting.columnar import NONE
from baobian.themes import find_issues, find_themes
from baobian.themes.space import Embed


def with_found_themes(rows: Annotated, embed: Embed, earlier: Annotated | None) -> Annotated:
    mentions = rows.mentions
    free = rows.by_opinion((mentions.found == NONE) & ~mentions.pinned, False)
    themes, found = find_themes(rows.opinions, embed, rows.topics, rows.by_opinion(mentions.found, NONE), free)
    if earlier is not None:
        themes = tuple(replace(theme, new=index >= len(earlier.topics)) for index, theme in enumerate(themes))
    issues, issue = find_issues(rows.opinions, found, np.unique(found[found != NONE]).tolist())
    mentions = replace(mentions, found=found[mentions.id], found_issue=issue[mentions.id])
    return replace(rows, topics=themes, issues=issues, mentions=mentions).with_themes(themes)
