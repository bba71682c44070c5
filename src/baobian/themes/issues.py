"""The specific things that are said within a theme: the installer never came; charged extra."""

from collections.abc import Callable

import numpy as np

from baobian.themes.cluster import average_linkage, means, nearest
from baobian.themes.names import typical_phrase
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.space import ISSUE_CENTRING, NONE, SAME_ISSUE, Vectors, unit, wordings

MAX_SAMPLE = 600  # opinions that are clustered, on each side of a theme; the rest are assigned
MAX_ISSUES = 10


def find_issues(opinions: Opinions, assigned: Indices) -> tuple[tuple[str, ...], Indices]:
    """The names of the issues on each side of the themes, and each opinion's index into them, or `NONE`."""

    names, issue = list[str](), np.full(len(opinions), NONE, np.int32)
    for theme in np.unique(assigned[assigned != NONE]).tolist():
        for side in (-1, 0, 1):
            members = opinions.in_order((assigned == theme) & (opinions.side == side))
            if len(members) < 2:
                continue
            vectors = _centred(opinions, members[:MAX_SAMPLE])
            clusters = [members[each] for each in average_linkage(vectors(members[:MAX_SAMPLE]), SAME_ISSUE)]
            clusters = [cluster for cluster in clusters if opinions.reviews(cluster) > 1][:MAX_ISSUES]
            centres = means(vectors, clusters)
            found = nearest(vectors, members, centres, SAME_ISSUE)
            own = [
                typical_phrase(opinions, it, vectors(it) @ centre) for it, centre in zip(clusters, centres, strict=True)
            ]
            distinct = list(dict.fromkeys(own))  # the same words in two contexts are one issue
            issue[members] = np.array([*(len(names) + distinct.index(name) for name in own), NONE])[found]
            names += distinct
    return tuple(names), issue


def _centred(opinions: Opinions, sample: Indices) -> Callable[[Indices], Vectors]:
    """Gives wordings, less part of what the sample's have in common, which is their theme."""
    common = ISSUE_CENTRING * wordings(opinions.vectors[sample]).mean(axis=0)
    return lambda indices: unit(wordings(opinions.vectors[indices]) - common)
