"""Group opinions by what they are about."""

import numpy as np

from baobian.themes.cluster import average_linkage, means, nearest
from baobian.themes.names import name_theme
from baobian.themes.opinions import Indices, Mask, Opinions
from baobian.themes.space import MIN_SUBJECT, NEAR_THEME, NONE, SAME_THEME, Embed, Vectors, unit
from baobian.themes.theme import Theme, Themes, new_key

MAX_SAMPLE = 4000


def find_themes(
    opinions: Opinions, embed: Embed, known: Themes, assigned: Indices, free: Mask
) -> tuple[Themes, Indices]:
    """The known themes followed by those that the `free` opinions show, and each opinion's index into them."""

    def vectors(indices: Indices) -> Vectors:
        return unit(opinions.vectors[indices])

    themes, assigned = list(known), assigned.copy()
    left = opinions.in_order(free & (opinions.subject >= MIN_SUBJECT))
    centres = means(vectors, [opinions.in_order(assigned == index)[:MAX_SAMPLE] for index in range(len(known))])
    assigned[left] = nearest(vectors, left, centres, SAME_THEME)
    left = left[assigned[left] == NONE]
    clusters = [left[cluster] for cluster in average_linkage(vectors(left[:MAX_SAMPLE]), SAME_THEME)]
    clusters = [cluster for cluster in clusters if opinions.reviews(cluster) > 1]
    found = nearest(vectors, left, means(vectors, clusters), NEAR_THEME)
    assigned[left] = np.where(found == NONE, NONE, found + len(known))
    for cluster in clusters:
        names = name_theme(opinions, cluster)
        themes.append(Theme(new_key(next(iter(names.values())), {theme.key for theme in themes}), names))
    return tuple(themes), assigned
