"""The specific things that are said within a theme: the installer never came; charged extra."""

from collections.abc import Iterable

import numpy as np

from baobian.themes.cluster import average_linkage, means, nearest
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.space import NONE, SAME_ISSUE, Vectors, wordings

MAX_SAMPLE = 600  # opinions that are clustered, on each side of a theme; the rest are assigned
MAX_ISSUES = 8


def find_issues(opinions: Opinions, assigned: Indices, themes: Iterable[int]) -> tuple[tuple[str, ...], Indices]:
    """The names of the issues on each side of those themes, and each opinion's index into them, or `NONE`."""

    def vectors(indices: Indices) -> Vectors:
        return wordings(opinions.vectors[indices])

    names, issue = list[str](), np.full(len(opinions), NONE, np.int32)
    for theme in themes:
        for side in (-1, 0, 1):
            members = opinions.in_order((assigned == theme) & (opinions.side == side))
            clusters = [members[each] for each in average_linkage(vectors(members[:MAX_SAMPLE]), SAME_ISSUE)]
            clusters = [cluster for cluster in clusters if opinions.reviews(cluster) > 1][:MAX_ISSUES]
            centres = means(vectors, clusters)
            found = nearest(vectors, members, centres, SAME_ISSUE)
            issue[members] = np.where(found == NONE, NONE, found + len(names))
            for cluster, centre in zip(clusters, centres, strict=True):
                names.append(opinions.phrase[cluster[(vectors(cluster) @ centre).argmax()]])
    return tuple(names), issue
