"""Carry themes, and the opinions that the user corrected, over to another encoder's reading of the same reviews."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from baobian.reporting.annotate.themes import with_found_themes
from baobian.reporting.annotated import Annotated, Mentions
from baobian.reporting.columnar import NONE, Integers, Mask, append_rows, take_rows
from baobian.themes.space import Embed, pack


def renew(old: Annotated, new: Annotated, kept: Collection[int], embed: Embed) -> tuple[Annotated, dict[int, int]]:
    """`new` with the themes of `old`, and the new id of each opinion that is `kept`.

    A kept opinion stands in for whatever `new` finds in its words. Any other takes the theme that its words had.
    """
    new = new.after_topics(old.topics)
    origin, same_term = _origins(old.mentions, new.mentions)
    is_kept = np.isin(old.mentions.id, list(kept))
    inherited = np.append(old.mentions.found, NONE)[np.where(same_term, origin, NONE)]  # `NONE` indexes the last
    mentions = replace(new.mentions, found=np.where(new.mentions.pinned, new.mentions.found, inherited))
    mentions, carried = mentions.take(~np.append(is_kept, False)[origin]), old.mentions.take(is_kept)

    opinions = take_rows(old.opinions, carried.id)
    opinions = replace(opinions, review=carried.review, vectors=pack(embed(opinions.phrase.tolist())))
    opinions = append_rows(opinions, take_rows(new.opinions, mentions.id))
    mentions = append_rows(carried, mentions)
    order = np.lexsort((mentions.start, mentions.review))
    mentions = replace(mentions.take(order), id=np.arange(len(order), dtype=np.int32))
    rows = with_found_themes(replace(new, mentions=mentions, opinions=take_rows(opinions, order)), embed, None, None)
    return rows, dict(zip(carried.id.tolist(), order.argsort()[: len(carried)].tolist(), strict=True))


def _origins(old: Mentions, new: Mentions) -> tuple[Integers, Mask]:
    """For each new mention, the index of the old one in the same words or `NONE`, and whether they share a term."""
    origins, same_term = np.full(len(new), NONE), np.zeros(len(new), bool)
    firsts, lasts = old.review.searchsorted(new.review), old.review.searchsorted(new.review, "right")
    for index, own in enumerate(map(slice, firsts, lasts)):
        shared = np.minimum(old.end[own], new.end[index]) - np.maximum(old.start[own], new.start[index])
        if len(near := np.flatnonzero(shared > 0) + own.start):
            starts, start = old.term_start[near], new.term_start[index]
            same = (starts == start) | ((starts < new.term_end[index]) & (start < old.term_end[near]))
            best = np.lexsort((shared[shared > 0], same))[-1]
            origins[index], same_term[index] = near[best], same[best]
    return origins, same_term
