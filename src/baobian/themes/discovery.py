"""Group opinions by what they are about, and name the groups."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, islice

import numpy as np

from baobian.opinions.opinion import MIN_SUBJECT
from baobian.text.scripts import is_chinese
from baobian.themes.cluster import average_linkage, means, nearest, representatives
from baobian.themes.naming import name_clusters, with_faults_named
from baobian.themes.opinions import Indices, Mask, Opinions
from baobian.themes.smoothing import Smoothed
from baobian.themes.space import (
    MIN_PRAISE,
    MIN_THEME_SUBJECT,
    NEAR_THEME,
    NONE,
    SAME_IN_TRANSLATION,
    SAME_THEME,
    Embed,
    unit,
)
from baobian.themes.terms import find_products
from baobian.themes.theme import Theme, Themes
from baobian.themes.words import ComplaintWords

MAX_COMPLAINTS, MAX_OTHERS = 2500, 1500  # opinions that are clustered; the rest are assigned to the clusters
MAX_THEMES, MAX_WORD_THEMES = 60, 30  # found by the opinions' vectors, and then by the words of those left over

_MIN_SHARE = 0.004  # of the complaints or of the other opinions, for a theme
_MIN_LONE_SHARE = 0.02  # and for a single review to be one, if a built-in aspect names it
_MIN_PAIRED = 3  # reviews of a cluster, for it to be joined with one in the other language
_ONE_LANGUAGE = 0.7  # of its opinions
_MAX_MEMBERS = 300  # of a theme, for its centre and its examples
_EXAMPLES = {-1: 5, 1: 2}  # on each side


def find_themes(
    opinions: Opinions, embed: Embed, known: Themes, assigned: Indices, pinned: Mask
) -> tuple[Themes, Indices]:
    """The `known` themes followed by those that the opinions add, and each opinion's index into them, or `NONE`.

    An opinion that is `assigned` already, or `pinned`, stays where it is.
    """
    products, opinions = find_products(opinions)
    vectors = Smoothed(opinions, products)
    members = [opinions.in_order(~pinned & (assigned == index))[:_MAX_MEMBERS] for index in range(len(known))]
    free = opinions.in_order(~pinned & (assigned == NONE) & (opinions.subject >= MIN_SUBJECT))
    assigned = assigned.copy()
    assigned[free] = nearest(vectors, free, means(vectors, members), SAME_THEME)
    left = free[assigned[free] == NONE]

    clusters = _across_languages(opinions, vectors, _clusters(opinions, vectors, left))
    # A name must fit the strays too, or a few chance words would name a heap of them.
    found = _gathered(vectors, left, members, clusters)
    whole = [left[found == index] for index in range(len(known), len(known) + len(clusters))]
    themes, targets = name_clusters(opinions, vectors, whole, known, products, embed)
    clusters, targets = list(compress(clusters, np.not_equal(targets, NONE))), [it for it in targets if it != NONE]
    assigned[left] = np.array([*range(len(known)), *targets, NONE])[_gathered(vectors, left, members, clusters)]
    assigned[left[(opinions.side[left] > 0) & (opinions.certainty[left] < MIN_PRAISE)]] = NONE
    themes, assigned = with_faults_named(opinions, themes, len(known), assigned, products)

    words, complaints = ComplaintWords(opinions, vectors, products), free[opinions.side[free] < 0]
    assigned[complaints] = words.place(themes, np.where(pinned, NONE, assigned), complaints)
    clusters = list(islice(words.clusters(complaints[assigned[complaints] == NONE]), MAX_WORD_THEMES))
    themes, targets = name_clusters(opinions, vectors, clusters, themes, products, embed)
    for cluster, target in zip(clusters, targets, strict=True):
        assigned[cluster] = target
    return _finished(opinions, themes, len(known), assigned)


def _clusters(opinions: Opinions, vectors: Smoothed, indices: Indices) -> list[Indices]:
    """Complaints are sampled and weighed apart, so that a flood of praise can't drown them."""
    blames = opinions.side < 0
    parts = indices[blames[indices]][:MAX_COMPLAINTS], indices[~blames[indices]][:MAX_OTHERS]
    sample = indices[np.isin(indices, np.concatenate(parts))]
    clusters = [sample[cluster] for cluster in average_linkage(vectors(sample), SAME_THEME)]

    def share(cluster: Indices) -> float:
        complaints = int(blames[cluster].sum())
        return max(complaints / max(1, len(parts[0])), (len(cluster) - complaints) / max(1, len(parts[1])) / 2)

    kept = [it for it in clusters if share(it) >= (_MIN_SHARE if opinions.reviews(it) > 1 else _MIN_LONE_SHARE)]
    kept = [cluster for cluster in kept if opinions.subject[cluster].mean() >= MIN_THEME_SUBJECT]
    return sorted(kept, key=share, reverse=True)[:MAX_THEMES]


def _across_languages(opinions: Opinions, vectors: Smoothed, clusters: list[Indices]) -> list[Indices]:
    """Join a Chinese and an English cluster that are each other's nearest, since cosines between languages run low."""
    chinese = np.array([np.mean(list(map(is_chinese, opinions.phrase[it]))) for it in clusters])
    sure = np.array([opinions.reviews(it) >= _MIN_PAIRED for it in clusters], bool)
    zh, en = np.flatnonzero(sure & (chinese >= _ONE_LANGUAGE)), np.flatnonzero(sure & (1 - chinese >= _ONE_LANGUAGE))
    if not len(zh) or not len(en):
        return clusters
    centres, joined = unit(means(vectors, clusters)), dict(enumerate(clusters))
    similarity = centres[zh] @ centres[en].T
    for row, column in enumerate(similarity.argmax(axis=1)):
        if similarity[:, column].argmax() == row and similarity[row, column] >= SAME_IN_TRANSLATION:
            first, second = sorted([zh[row], en[column]])
            joined[first] = np.concatenate([joined[first], joined.pop(second)])
    return list(joined.values())


def _gathered(vectors: Smoothed, indices: Indices, known: Sequence[Indices], clusters: Sequence[Indices]) -> Indices:
    """Each opinion's index into the known themes and then the clusters: its own cluster, or the nearest, or `NONE`."""
    found = nearest(vectors, indices, means(vectors, [*known, *clusters]), NEAR_THEME)
    for index, cluster in enumerate(clusters, len(known)):
        found[np.isin(indices, cluster)] = index
    return found


def _finished(opinions: Opinions, themes: Themes, known: int, assigned: Indices) -> tuple[Themes, Indices]:
    """The new themes get their examples, and those that lost all their opinions go."""
    added = np.unique(assigned[assigned >= known])
    renumbered = np.where(assigned < known, assigned, known + np.searchsorted(added, assigned)).astype(np.int32)
    return (*themes[:known], *(_with_examples(themes[it], opinions, assigned == it) for it in added)), renumbered


def _with_examples(theme: Theme, opinions: Opinions, members: Mask) -> Theme:
    chosen = []
    for side, most in _EXAMPLES.items():
        indices = opinions.in_order(members & opinions.quotable & (opinions.side == side))[:_MAX_MEMBERS]
        indices = indices[np.argsort(-opinions.clarity(indices), kind="stable")[: max(most, len(indices) // 2)]]
        chosen += indices[representatives(opinions.directions(indices), most)].tolist()
    return replace(theme, examples=tuple(dict.fromkeys([*theme.examples, *opinions.phrase[chosen]])))
