"""Find the opinions of themes that are known by their examples."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from baobian.opinions.opinion import MIN_SUBJECT
from baobian.themes.cluster import means, nearest
from baobian.themes.opinions import Indices, Mask, Opinions
from baobian.themes.space import LIKE_EXAMPLE, NONE, Embed, unit
from baobian.themes.terms import term_key
from baobian.themes.theme import Theme, Themes, embedded

_MAX_MEMBERS = 500  # of a theme, for its centre
_MIN_VOTES = 0.4  # of a found theme's opinions, for it to be a saved theme


def with_vectors(themes: Themes, embed: Embed) -> Themes:
    """Ready for `match`."""
    vectors = embedded([example for theme in themes for example in theme.examples], embed)
    return tuple(replace(theme, vectors={each: vectors[each] for each in theme.examples}) for theme in themes)


def match(opinions: Opinions, themes: Themes) -> Indices:
    """Each opinion's theme by the examples alone, or `NONE`. It does not depend on the other opinions."""
    return claim(opinions, themes, np.full(len(opinions), NONE, np.int32), np.ones(len(opinions), bool))


def claim(opinions: Opinions, themes: Themes, assigned: Indices, free: Mask) -> Indices:
    """Move each free opinion to the theme that has its very term, or an example nearer to it than its own theme is."""
    vectors = opinions.directions
    owners = np.array([index for index, theme in enumerate(themes) for _ in theme.vectors], np.int32)
    if not len(owners):
        return assigned
    examples = unit(np.array([np.frombuffer(each, np.int8) for theme in themes for each in theme.vectors.values()]))
    indices = np.flatnonzero(free & (opinions.subject >= MIN_SUBJECT))
    example = nearest(vectors, indices, examples, LIKE_EXAMPLE)
    indices, example = indices[example != NONE], example[example != NONE]
    claimed = assigned.copy()
    for theme in np.unique(assigned[indices]).tolist():
        own = assigned[indices] == theme
        members = opinions.in_order(assigned == theme)[: 0 if theme == NONE else _MAX_MEMBERS]
        nearer = (vectors(indices[own]) * (examples[example[own]] - unit(means(vectors, [members])))).sum(axis=1) > 0
        claimed[indices[own][nearer]] = owners[example[own][nearer]]

    by_key = {term_key(each): index for index, theme in enumerate(themes) for each in theme.vectors}
    by_term = {term: by_key.get(term_key(term), NONE) for term in set(opinions.term)} | {"": NONE}
    named = np.fromiter(map(by_term.get, opinions.term), np.int32)
    return np.where(free & (named != NONE), named, claimed)


def adopt(
    saved: Themes, opinions: Opinions, found: Themes, assigned: Indices, embed: Embed, kept: Container[str]
) -> tuple[Themes, Indices]:
    """The saved themes, followed by the found ones that they lack, and each opinion's index into them.

    A found theme goes whole to the saved one with its key or name, or with many of its opinions. So an export that is
    given its own themes keeps its counts. Only the examples that the found theme lacks are left to `claim` more.
    The themes whose keys are `kept` are the user's own, and go to no other.
    """
    saved = with_vectors(saved, embed)
    votes, by_key = match(opinions, saved), {theme.key: index for index, theme in enumerate(saved)}
    by_word = {word: index for index, theme in enumerate(saved) for word in _words(theme)}
    own = {theme.key: theme.examples for theme in found}
    themes, targets = [_without_vectors(theme, own.get(theme.key, ())) for theme in saved], list[int]()
    for index, theme in enumerate(found):
        cast = votes[assigned == index]
        counts = np.bincount(cast[cast != NONE], minlength=1)
        if theme.key in by_key:
            targets.append(by_key[theme.key])
        elif theme.key not in kept and (alike := [by_word[word] for word in _words(theme) if word in by_word]):
            targets.append(alike[0])
        elif theme.key not in kept and counts.max() > _MIN_VOTES * len(cast):
            targets.append(int(counts.argmax()))
        else:
            targets.append(len(themes))
            themes.append(replace(theme, new=theme.key not in kept))
    return tuple(themes), np.array([*targets, NONE], np.int32)[assigned]


def _words(theme: Theme) -> list[str]:
    return list(filter(None, map(term_key, [*theme.names.values(), *theme.examples[:1]])))


def _without_vectors(theme: Theme, examples: Container[str]) -> Theme:
    return replace(theme, vectors={each: vector for each, vector in theme.vectors.items() if each not in examples})
