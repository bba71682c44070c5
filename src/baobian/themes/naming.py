"""Turn clusters into named themes. Clusters with one name are one theme."""

from collections.abc import Sequence
from dataclasses import replace

from baobian.themes.cluster import means
from baobian.themes.faults import name_fault
from baobian.themes.lending import is_lent, lenders
from baobian.themes.names import is_verbal, name_themes
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.smoothing import Smoothed
from baobian.themes.space import NONE, SAME_IN_SHORT, Embed, unit
from baobian.themes.terms import term_key, word_key
from baobian.themes.theme import Theme, Themes, new_key

_MIN_COMPLAINTS = 0.85  # of a theme, for all of it to be named by them
_SHORT_FORM_LENGTHS = range(3, 5)


def name_clusters(
    opinions: Opinions, vectors: Smoothed, clusters: Sequence[Indices], known: Themes, products: set[str], embed: Embed
) -> tuple[Themes, list[int]]:
    """The `known` themes and then the new ones, and each cluster's index into them: `NONE` if no name fits it."""
    themes, targets = list(known), list[int]()
    by_word = {term_key(word): index for index, it in enumerate(known) for word in (it.key, *it.names.values())}
    names, centres = name_themes(opinions, clusters, products), unit(means(vectors, clusters)) if clusters else ()
    lent = lenders(opinions, clusters, names, products, embed)
    for cluster, name, lender, centre in zip(clusters, names, lent, centres, strict=True):
        words = [*([lender.key, *lender.names.values()] if lender else []), *name.words[:1]]
        alike = [by_word[key] for key in map(term_key, words) if key in by_word] + [
            earlier_target
            for earlier, earlier_centre, earlier_target in zip(names, centres, targets, strict=False)
            if _is_short_form(name.words, earlier.words) and centre @ earlier_centre >= SAME_IN_SHORT
        ]
        target = alike[0] if alike else NONE
        if target == NONE and words and (lender or opinions.reviews(cluster) > 1):
            target, key = len(themes), new_key(words[0], {theme.key for theme in themes})
            themes.append(Theme(key, (lender or name).names, tuple(name.words)))
            by_word |= dict.fromkeys(map(term_key, words), target)
        elif target >= len(known):
            examples = tuple(dict.fromkeys([*themes[target].examples, *name.words[:1]]))
            themes[target] = replace(themes[target], examples=examples)
        targets.append(target)
    return tuple(themes), targets


def _is_short_form(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether the best word of one name is that of the other cut short, as "dev" is."""
    if not first or not second:
        return False
    short, long = sorted([term_key(first[0]), term_key(second[0])], key=len)
    return long.isascii() and long.isalpha() and len(short) in _SHORT_FORM_LENGTHS and long.startswith(short)


def with_faults_named(
    opinions: Opinions, found: Themes, known: int, assigned: Indices, products: set[str]
) -> tuple[Themes, Indices]:
    """A name such as "Won't open" would misname any praise, so the complaints part from it.

    The first `known` themes stay as they are.
    """
    themes, assigned, blames = list(found), assigned.copy(), opinions.side < 0
    passed_over, by_word = set(map(word_key, products)), dict[str, int]()
    for index, theme in enumerate(found[known:], known):
        members = opinions.in_order(assigned == index)
        if is_lent(theme) or not is_verbal(opinions, members, theme.examples[0]):
            continue
        if not (fault := name_fault(opinions, members[blames[members]], passed_over)):
            continue
        is_whole = blames[members].mean() >= _MIN_COMPLAINTS
        target = by_word.setdefault(fault.key, index if is_whole else len(themes))
        if target == index:
            themes[index] = replace(theme, names=theme.names | {"en": fault.name})
        elif target == len(themes):
            themes.append(Theme(new_key(fault.name, {each.key for each in themes}), {"en": fault.name}))
        assigned[members if is_whole else members[blames[members]]] = target
    return tuple(themes), assigned
