"""A built-in aspect lends a theme its key and names, where both its meaning and its terms fit."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from baobian.aspects import AspectSet, load_set
from baobian.aspects.lexicon import prepare
from baobian.aspects.sets import DOMAINS
from baobian.themes.cluster import means
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.space import LIKE_ASPECT, Embed, pack, unit
from baobian.themes.theme import LANGUAGES, Theme

_MAX_MEMBERS = 40  # of a theme, that are searched for the aspect's terms
_MAX_CANDIDATES = 4
_MIN_SHARE = 0.5  # of those, that must hold one


def lenders(opinions: Opinions, clusters: Sequence[Indices], embed: Embed) -> list[Theme | None]:
    """For each cluster, the aspect that fits it, if any."""
    if not clusters:
        return []
    aspects = _built_in()
    names = [aspect_set.name(key, language) for aspect_set, key in aspects for language in LANGUAGES]
    distinct, index = np.unique(names, return_inverse=True)
    vectors = unit(unit(pack(embed(distinct.tolist())))[index].reshape(len(aspects), len(LANGUAGES), -1).sum(axis=1))
    similarities = unit(means(opinions.directions, clusters)) @ vectors.T

    def lender(cluster: Indices, similarity: Sequence[float]) -> Theme | None:
        candidates = np.argsort(-np.round(similarity, 4), kind="stable")[:_MAX_CANDIDATES]
        for aspect_set, key in (aspects[each] for each in candidates if similarity[each] >= LIKE_ASPECT):
            found = [aspect_set.lexicon.find(prepare(phrase)) for phrase in opinions.phrase[cluster[:_MAX_MEMBERS]]]
            if sum(any(mention.aspect == key for mention in own) for own in found) >= _MIN_SHARE * len(found):
                return Theme(key, {language: aspect_set.name(key, language) for language in LANGUAGES})
        return None

    return list(map(lender, clusters, similarities))


@cache
def _built_in() -> list[tuple[AspectSet, str]]:
    return [(aspect_set, key) for aspect_set in map(load_set, DOMAINS) for key in aspect_set.keys]
