"""From the heads' outputs to opinions, with no model."""

import numpy as np
import pytest

from baobian.model.heads import BEGINS, INSIDE, TAGS
from baobian.opinions.decoding import _terms, decode
from baobian.opinions.vectors import directions


def decoded(inside, *, begins=(), links=(), sides=None, continuing=()):
    """`inside` is each token's probability, and `links` pairs a judging token with one that it judges."""
    length = len(inside)
    tags, linked = np.full((length, len(TAGS)), -9, "f4"), np.full((length, length), -9, "f4")
    tags[:, INSIDE] = np.log(inside) - np.log1p(-np.array(inside))
    tags[list(begins), BEGINS] = 9
    for pair in links:
        linked[pair] = 9
    outputs = {"tags": tags, "links": linked, "sides": np.eye(3, dtype="f4")[sides or [0] * length], "about": tags}
    found = decode(outputs, ~np.isin(np.arange(length), continuing), np.zeros(length, int))
    return [(each.words, each.term, each.sides.argmax()) for each in found]


NO, YES = 0.01, 0.99


def test_an_opinion_has_the_term_that_its_words_link_to_or_none():
    assert decoded([NO, NO, YES, NO, YES], links=[(2, 0), (2, 1)], sides=[1, 1, 0, 1, 2]) == [
        ((2, 3), (0, 2), 0),
        ((4, 5), None, 2),
    ]


def test_neighbouring_opinions_part_where_one_begins():
    assert [words for words, *_ in decoded([YES] * 4, begins=[0, 2])] == [(0, 2), (2, 4)]


def test_two_terms_of_the_same_words_each_get_their_own_side():
    assert decoded([NO, YES, NO], links=[(1, 0), (1, 2)], sides=[0, 0, 2]) == [((1, 2), (0, 1), 0), ((1, 2), (2, 3), 2)]


def test_a_term_stops_at_the_end_of_its_clause():
    links = np.array([-9, 0.8, 0.5, -9], "f4")
    assert _terms(links, np.ones(4, bool), np.array([0, 0, 1, 1])) == [(1, 2)]
    assert _terms(links, np.ones(4, bool), np.zeros(4, int)) == [(1, 3)]


def test_no_word_is_cut():
    assert decoded([NO, NO, YES, NO, NO], begins=[2], continuing=[2, 3]) == [((1, 4), None, 0)]


def test_doubtful_tokens_count_only_beside_a_sure_one():
    assert decoded([0.4, NO, 0.4, YES]) == [((2, 4), None, 0)]


def test_directions_weigh_the_topic_against_the_wording():
    first, second = np.ones((2, 224))
    second[96:] *= -5
    assert directions(first, 0.8) @ directions(second, 0.8) == pytest.approx(0.8 - 0.2, abs=1e-5)
