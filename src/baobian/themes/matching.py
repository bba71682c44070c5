"""Find the opinions of themes that are known by their examples."""

import numpy as np

from baobian.themes.cluster import means, nearest
from baobian.themes.opinions import Indices, Mask, Opinions
from baobian.themes.space import LIKE_EXAMPLE, MIN_SUBJECT, NONE, Vectors, unit
from baobian.themes.theme import Themes

_MAX_MEMBERS = 500  # of a theme, for its centre


def claim(opinions: Opinions, themes: Themes, assigned: Indices, free: Mask) -> Indices:
    """Move each free opinion to the theme of an example that is nearer to it than its own theme's centre is."""

    def vectors(indices: Indices) -> Vectors:
        return unit(opinions.vectors[indices])

    owners = np.array([index for index, theme in enumerate(themes) for _ in theme.vectors], np.int32)
    if not len(owners):
        return assigned
    examples = unit(np.array([np.frombuffer(vector, np.int8) for theme in themes for vector in theme.vectors]))
    indices = np.flatnonzero(free & (opinions.subject >= MIN_SUBJECT))
    example = nearest(vectors, indices, examples, LIKE_EXAMPLE)
    indices, example = indices[example != NONE], example[example != NONE]
    claimed = assigned.copy()
    for theme in np.unique(assigned[indices]).tolist():
        own = assigned[indices] == theme
        members = opinions.in_order(assigned == theme)[: 0 if theme == NONE else _MAX_MEMBERS]
        nearer = (vectors(indices[own]) * (examples[example[own]] - means(vectors, [members]))).sum(axis=1) > 0
        claimed[indices[own][nearer]] = owners[example[own][nearer]]
    return claimed
