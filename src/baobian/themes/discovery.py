"""Group opinions by what they are about, and name the groups."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from baobian.themes.cluster import average_linkage, means, nearest, representatives
from baobian.themes.lending import lenders
from baobian.themes.names import name_themes
from baobian.themes.opinions import Indices, Mask, Opinions
from baobian.themes.space import MIN_SUBJECT, NEAR_THEME, NONE, SAME_THEME, TERM_PULL, Embed, Vectors, unit
from baobian.themes.terms import product_names, term_key
from baobian.themes.theme import Theme, Themes, new_key

MAX_COMPLAINTS, MAX_OTHERS = 2500, 1500  # opinions that are clustered; the rest are assigned to the clusters
MAX_THEMES = 60

_MIN_SHARE = 0.004  # of the complaints or of the other opinions, for a theme
_FEW_REVIEWS = 30  # in so short a file, one opinion is a theme if a built-in aspect names it
_MAX_MEMBERS = 300  # of a theme, for its centre and its examples
_EXAMPLES = 6


def find_themes(
    opinions: Opinions, embed: Embed, known: Themes, assigned: Indices, pinned: Mask
) -> tuple[Themes, Indices]:
    """The `known` themes followed by those that the opinions add, and each opinion's index into them, or `NONE`.

    An opinion that is `assigned` already, or `pinned`, stays where it is.
    """
    products = product_names(opinions)
    vectors = _Smoothed(opinions, products)
    members = [opinions.in_order(~pinned & (assigned == index))[:_MAX_MEMBERS] for index in range(len(known))]
    left = opinions.in_order(~pinned & (assigned == NONE) & (opinions.subject >= MIN_SUBJECT))
    assigned = assigned.copy()
    assigned[left] = nearest(vectors, left, means(vectors, members), SAME_THEME)
    left = left[assigned[left] == NONE]

    clusters = _clusters(opinions, vectors, left)
    themes, targets = _named(opinions, clusters, known, products, embed)
    found = nearest(vectors, left, means(vectors, [*members, *clusters]), NEAR_THEME)
    for index, cluster in enumerate(clusters, len(known)):
        found[np.isin(left, cluster)] = index
    assigned[left] = np.array([*range(len(known)), *targets, NONE])[found]
    added = (_with_examples(theme, opinions, assigned == index) for index, theme in enumerate(themes, len(known)))
    return (*known, *added), assigned


class _Smoothed:
    """Each opinion's vector, drawn towards those of the others with its term, so that one word makes one theme."""

    def __init__(self, opinions: Opinions, products: Container[str]) -> None:
        self._opinions, codes = opinions, {"": 0}
        keys = ("" if key in products else key for key in map(term_key, opinions.term))
        self._codes = np.fromiter((codes.setdefault(key, len(codes)) for key in keys), np.int32)
        self._codes[np.bincount(self._codes)[self._codes] < 2] = 0
        terms, self._codes = np.unique(np.append(self._codes, 0), return_inverse=True)
        sums = np.zeros((len(terms), opinions.vectors.shape[1]), np.int32)  # whole numbers, so the order is no matter
        for code, vector in zip(self._codes.tolist(), opinions.vectors, strict=False):
            sums[code] += vector
        self._pulls = unit(sums) * TERM_PULL * (terms > 0)[:, None]

    def __call__(self, indices: Indices) -> Vectors:
        return unit(self._opinions.directions(indices) + self._pulls[self._codes[indices]])


def _clusters(opinions: Opinions, vectors: _Smoothed, indices: Indices) -> list[Indices]:
    """Complaints are sampled and weighed apart, so that a flood of praise can't drown them."""
    blames = opinions.side < 0
    parts = indices[blames[indices]][:MAX_COMPLAINTS], indices[~blames[indices]][:MAX_OTHERS]
    sample = indices[np.isin(indices, np.concatenate(parts))]
    clusters = [sample[cluster] for cluster in average_linkage(vectors(sample), SAME_THEME)]

    def share(cluster: Indices) -> float:
        complaints = int(blames[cluster].sum())
        return max(complaints / max(1, len(parts[0])), (len(cluster) - complaints) / max(1, len(parts[1])) / 2)

    fewest = 1 if len(np.unique(opinions.review)) <= _FEW_REVIEWS else 2
    kept = [cluster for cluster in clusters if share(cluster) >= _MIN_SHARE and opinions.reviews(cluster) >= fewest]
    return sorted(kept, key=share, reverse=True)[:MAX_THEMES]


def _named(
    opinions: Opinions, clusters: Sequence[Indices], known: Themes, products: Container[str], embed: Embed
) -> tuple[list[Theme], list[int]]:
    """The new themes, and each cluster's index into the known and the new. Clusters with one name are one theme."""
    themes, targets = list(known), list[int]()
    by_word = {term_key(word): index for index, it in enumerate(known) for word in (it.key, *it.names.values())}
    named = name_themes(opinions, clusters, products), lenders(opinions, clusters, embed)
    for cluster, name, lender in zip(clusters, *named, strict=True):
        if lender and by_word.get(term_key(lender.key), NONE) >= len(known):
            lender = None  # a larger cluster has borrowed it
        words = [*([lender.key, *lender.names.values()] if lender else []), *name.words[:1]]
        target = next((by_word[key] for key in map(term_key, words) if key in by_word), NONE)
        if target == NONE and words and (lender or opinions.reviews(cluster) > 1):
            target, key = len(themes), new_key(words[0], {theme.key for theme in themes})
            themes.append(Theme(key, (lender or name).names, tuple(name.words)))
            by_word |= dict.fromkeys(map(term_key, words), target)
        targets.append(target)
    return themes[len(known) :], targets


def _with_examples(theme: Theme, opinions: Opinions, members: Mask) -> Theme:
    indices = opinions.in_order(members & opinions.quotable)[:_MAX_MEMBERS]
    chosen = indices[representatives(opinions.directions(indices), _EXAMPLES)]
    return replace(theme, examples=tuple(dict.fromkeys([*theme.examples, *opinions.phrase[chosen]])))
