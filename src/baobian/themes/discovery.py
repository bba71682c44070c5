"""Group opinions by what they are about, and name the groups."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from baobian.opinions.opinion import MIN_SUBJECT
from baobian.text.scripts import is_chinese
from baobian.themes.cluster import average_linkage, means, nearest, representatives
from baobian.themes.lending import is_lent, lenders
from baobian.themes.names import complaint_name, name_themes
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
from baobian.themes.terms import find_products, term_key
from baobian.themes.theme import Theme, Themes, new_key

MAX_COMPLAINTS, MAX_OTHERS = 2500, 1500  # opinions that are clustered; the rest are assigned to the clusters
MAX_THEMES = 60

_MIN_SHARE = 0.004  # of the complaints or of the other opinions, for a theme
_MIN_LONE_SHARE = 0.02  # and for a single review to be one, if a built-in aspect names it
_MIN_PAIRED = 3  # reviews of a cluster, for it to be joined with one in the other language
_ONE_LANGUAGE = 0.7  # of its opinions
_MIN_COMPLAINTS = 0.85  # of a theme, for all of it to be named by one of them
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
    left = opinions.in_order(~pinned & (assigned == NONE) & (opinions.subject >= MIN_SUBJECT))
    assigned = assigned.copy()
    assigned[left] = nearest(vectors, left, means(vectors, members), SAME_THEME)
    left = left[assigned[left] == NONE]

    clusters = _across_languages(opinions, vectors, _clusters(opinions, vectors, left))
    # A name must fit the strays too, or a few chance words would name a heap of them.
    found = _gathered(vectors, left, members, clusters)
    whole = [left[found == index] for index in range(len(known), len(known) + len(clusters))]
    themes, targets = _named(opinions, whole, known, products, embed)
    clusters, targets = list(compress(clusters, np.not_equal(targets, NONE))), [it for it in targets if it != NONE]
    assigned[left] = np.array([*range(len(known)), *targets, NONE])[_gathered(vectors, left, members, clusters)]
    assigned[left[(opinions.side[left] > 0) & (opinions.certainty[left] < MIN_PRAISE)]] = NONE
    themes, assigned = _with_complaints_named(opinions, known, themes, assigned)
    added = (_with_examples(theme, opinions, assigned == index) for index, theme in enumerate(themes, len(known)))
    return (*known, *added), assigned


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


def _named(
    opinions: Opinions, clusters: Sequence[Indices], known: Themes, products: set[str], embed: Embed
) -> tuple[list[Theme], list[int]]:
    """The new themes, and each cluster's index into the known and the new. Clusters with one name are one theme."""
    themes, targets = list(known), list[int]()
    by_word = {term_key(word): index for index, it in enumerate(known) for word in (it.key, *it.names.values())}
    names = name_themes(opinions, clusters, products)
    for cluster, name, lender in zip(clusters, names, lenders(opinions, clusters, names, products, embed), strict=True):
        words = [*([lender.key, *lender.names.values()] if lender else []), *name.words[:1]]
        target = next((by_word[key] for key in map(term_key, words) if key in by_word), NONE)
        if target == NONE and words and (lender or opinions.reviews(cluster) > 1):
            target, key = len(themes), new_key(words[0], {theme.key for theme in themes})
            themes.append(Theme(key, (lender or name).names, tuple(name.words)))
            by_word |= dict.fromkeys(map(term_key, words), target)
        targets.append(target)
    return themes[len(known) :], targets


def _with_complaints_named(
    opinions: Opinions, known: Themes, found: list[Theme], assigned: Indices
) -> tuple[list[Theme], Indices]:
    """Complaints that share only a verb are named by one of them. That would misname any praise, so they part."""
    themes, assigned, blames = list(found), assigned.copy(), opinions.side < 0
    for index, theme in enumerate(found):
        members = assigned == len(known) + index
        if is_lent(theme) or not (phrase := complaint_name(opinions, opinions.in_order(members), theme.examples[0])):
            continue
        renamed = replace(theme, names=theme.names | {"en": phrase})
        if blames[members].mean() >= _MIN_COMPLAINTS:
            themes[index] = renamed
        elif opinions.reviews(np.flatnonzero(members & blames)) > 1:
            assigned[members & blames] = len(known) + len(themes)
            key = new_key(phrase, {each.key for each in (*known, *themes)})
            themes.append(Theme(key, {"en": phrase}))
    return themes, assigned


def _with_examples(theme: Theme, opinions: Opinions, members: Mask) -> Theme:
    chosen = []
    for side, most in _EXAMPLES.items():
        indices = opinions.in_order(members & opinions.quotable & (opinions.side == side))[:_MAX_MEMBERS]
        indices = indices[np.argsort(-opinions.clarity(indices), kind="stable")[: max(most, len(indices) // 2)]]
        chosen += indices[representatives(opinions.directions(indices), most)].tolist()
    return replace(theme, examples=tuple(dict.fromkeys([*theme.examples, *opinions.phrase[chosen]])))
