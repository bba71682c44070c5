"""The specific things that are said within a theme: the installer never came; charged extra."""

import numpy as np

from baobian.formatting import sanitize
from baobian.themes.cluster import average_linkage, means, nearest
from baobian.themes.names import capitalised
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.space import NONE, SAME_ISSUE, Vectors, wordings

MAX_SAMPLE = 600  # opinions that are clustered, on each side of a theme; the rest are assigned
MAX_ISSUES = 8

_MAX_NAME_LENGTH = 70


def find_issues(opinions: Opinions, assigned: Indices) -> tuple[tuple[str, ...], Indices]:
    """The names of the issues on each side of the themes, and each opinion's index into them, or `NONE`."""

    def vectors(indices: Indices) -> Vectors:
        return wordings(opinions.vectors[indices])

    names, issue = list[str](), np.full(len(opinions), NONE, np.int32)
    for theme in np.unique(assigned[assigned != NONE]).tolist():
        for side in (-1, 0, 1):
            members = opinions.in_order((assigned == theme) & (opinions.side == side))
            clusters = [members[each] for each in average_linkage(vectors(members[:MAX_SAMPLE]), SAME_ISSUE)]
            clusters = [cluster for cluster in clusters if opinions.reviews(cluster) > 1][:MAX_ISSUES]
            centres = means(vectors, clusters)
            found = nearest(vectors, members, centres, SAME_ISSUE)
            issue[members] = np.where(found == NONE, NONE, found + len(names))
            names += [_name(opinions, *each) for each in zip(clusters, centres, strict=True)]
    return tuple(names), issue


def _name(opinions: Opinions, cluster: Indices, centre: Vectors) -> str:
    """The most typical phrase that is fit to quote."""
    typical = wordings(opinions.vectors[cluster]) @ centre
    best = cluster[(typical + opinions.quotable[cluster]).argmax()]
    return capitalised(sanitize(opinions.phrase[best], _MAX_NAME_LENGTH))
