"""Phrases and the name of the product, on opinions that no model made."""

import numpy as np
import pytest

from baobian.opinions.opinion import Opinion
from baobian.prediction import Prediction
from baobian.themes.opinions import Opinions, phrase
from baobian.themes.terms import find_products


def opinion(text, term, words):
    start, term_start = text.index(words), text.index(term)
    return Opinion(start, start + len(words), term_start, term_start + len(term), Prediction())


def on_terms(terms):
    index, ones, terms = np.arange(len(terms)), np.ones(len(terms), np.float32), np.array(terms, object)
    return Opinions(index, index, -ones.astype(np.int8), ones, ones, terms, terms, np.zeros((len(terms), 1), np.int8))


@pytest.mark.parametrize(
    ("text", "term", "words", "expected"),
    [
        ("袋子破了，床单都脏了。", "床单", "都", "床单都脏了"),
        ("很差，制冷效果很差。", "冷效果", "效果很差", "制冷效果很差"),
        (
            "The dye ran all over my other shirts. Sad.",
            "dye",
            "ran all over my other",
            "dye ran all over my other shirts",
        ),
    ],
)
def test_a_short_clause_is_finished(text, term, words, expected):
    assert phrase(text, opinion(text, term, words)) == expected


def test_a_phrase_does_not_run_into_another_opinion():
    text = "前台很热情房间却脏得要命"
    desk, room = opinion(text, "前台", "很热情"), opinion(text, "房间", "脏得要命")
    assert (phrase(text, desk, [room]), phrase(text, room, [desk])) == ("前台很热情", "房间却脏得要命")


def test_the_commonest_term_is_the_product_if_people_point_at_it():
    others = ["格力冰箱", *["安装"] * 5]
    assert find_products(on_terms([*["这款冰箱", "冰箱"] * 3, *others]))[0] == {"冰箱", "格力冰箱"}
    assert find_products(on_terms([*["冰箱"] * 6, *others]))[0] == set()
