"""A built-in aspect lends a theme its key and names, where both its meaning and its terms fit."""

import re
from collections.abc import Container, Sequence
from functools import cache

import numpy as np

from baobian.aspects import AspectSet, load_set
from baobian.aspects.lexicon import Role, prepare
from baobian.aspects.sets import DOMAINS
from baobian.themes.cluster import means
from baobian.themes.names import Name
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.space import LENDING_MARGIN, LIKE_ASPECT, Embed, pack, topics, unit
from baobian.themes.terms import term_key
from baobian.themes.theme import LANGUAGES, Theme

_MAX_MEMBERS = 40  # of a theme, that are searched for the aspect's terms
_MAX_CANDIDATES = 4
_MIN_SHARE = 0.5  # of those that must hold one
_MIN_TERM_SHARE = 0.3  # and if the theme's own name is one


def lenders(
    opinions: Opinions, clusters: Sequence[Indices], own_names: Sequence[Name], products: Container[str], embed: Embed
) -> list[Theme | None]:
    """For each cluster, the aspect that fits it, if any."""
    if not clusters:
        return []
    aspects = _built_in()
    names = [aspect_set.name(key, language) for aspect_set, key in aspects for language in LANGUAGES]
    distinct, index = np.unique(names, return_inverse=True)
    vectors = unit(pack(embed(distinct.tolist())))[index]
    centres = unit(means(opinions.directions, clusters))
    own = (topics(embed([next(iter(name.words), "") for name in own_names])) * topics(centres)).sum(axis=1)
    fits = topics(centres) @ topics(vectors).T >= own[:, None] - LENDING_MARGIN
    # A name that holds the theme's own fits it as well as that does.
    fits |= np.repeat([[_is_named(name, *aspect) for aspect in aspects] for name in own_names], len(LANGUAGES), axis=1)
    similarities = (fits * (centres @ vectors.T)).reshape(len(clusters), len(aspects), len(LANGUAGES)).max(axis=2)

    def uses(phrase: str, aspect_set: AspectSet, key: str) -> bool:
        # A broad term proves nothing: 声音 is a speaker's sound, and a fridge's noise.
        text = prepare(phrase)
        found = (each for each in aspect_set.lexicon.find(text) if each.role != Role.BROAD)
        return any(each.aspect == key and term_key(text[each.start : each.end]) not in products for each in found)

    def lender(cluster: Indices, name: Name, similarity: Sequence[float]) -> Theme | None:
        candidates = np.argsort(-np.round(similarity, 4), kind="stable")[:_MAX_CANDIDATES]
        for aspect_set, key in (aspects[each] for each in candidates if similarity[each] >= LIKE_ASPECT):
            share = np.mean([uses(phrase, aspect_set, key) for phrase in opinions.phrase[cluster[:_MAX_MEMBERS]]])
            is_term = any(uses(word, aspect_set, key) for word in name.words[:1])
            # A name of two subjects would claim one that may not be there: saving power is no "Battery and storage".
            single = any(len(_parts(aspect_set.name(key, language))) == 1 for language in LANGUAGES)
            if _is_named(name, aspect_set, key) or (single and share >= (_MIN_TERM_SHARE if is_term else _MIN_SHARE)):
                return Theme(key, {language: aspect_set.name(key, language) for language in LANGUAGES})
        return None

    return list(map(lender, clusters, own_names, similarities))


def is_lent(theme: Theme) -> bool:
    return any((key, aspect_set.name(key, "en")) == (theme.key, theme.name("en")) for aspect_set, key in _built_in())


def _is_named(name: Name, aspect_set: AspectSet, key: str) -> bool:
    """Whether a theme's best word is the aspect's name, or half of one such as "Crashes and bugs"."""
    parts = (part for language in LANGUAGES for part in _parts(aspect_set.name(key, language)))
    return bool(name.words) and term_key(name.words[0]) in map(term_key, parts)


def _parts(name: str) -> list[str]:
    return re.split(" and |与", name)


@cache
def _built_in() -> list[tuple[AspectSet, str]]:
    return [(aspect_set, key) for aspect_set in map(load_set, DOMAINS) for key in aspect_set.keys]
