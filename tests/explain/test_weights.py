"""The method, against scorers written by hand."""

import math
import random
import re

import pytest

from baobian.explain.weights import delete, weigh_words
from baobian.text.normalise import normalise
from baobian.text.segment import Segmenter
from baobian.text.settings import TextSettings

NEGATIVE, POSITIVE = 0, 1


def explain(text, log_odds, label=POSITIVE):
    def score(texts):
        return [[1 / (1 + math.exp(odds)), 1 / (1 + math.exp(-odds))] for odds in map(log_odds, texts)]

    normalised = normalise(text, TextSettings())
    return weigh_words(text, normalised, Segmenter().spans(normalised.text), score, label)


def weights(*arguments):
    return {span.text: span.weight for span in explain(*arguments)}


def adding(text):
    return 3 * text.count("great") - text.count("slow")


def filler(n_characters):
    """Clauses that say nothing, and never the same nothing."""
    choose = random.Random(0).choices
    return "".join(choose("桌椅门窗山水花草，。", k=n_characters))


def test_an_additive_model_gets_its_own_weights_back():
    assert weights("great food, slow van", adding) == pytest.approx({"great": 3, "food": 0, "slow": -1, "van": 0})


def test_a_weight_is_positive_where_it_supports_the_label():
    assert weights("slow van", adding, NEGATIVE) == pytest.approx({"slow": 1, "van": 0})


def test_words_still_count_where_the_probability_has_rounded_to_one():
    assert weights("great slow", lambda text: 50 + adding(text)) == pytest.approx({"great": 3, "slow": -1})


def test_clauses_that_say_the_same_each_get_credit():
    found = weights("great food, lovely staff", lambda text: 4 * ("great" in text or "lovely" in text))
    assert found["great"] == found["lovely"] > 1
    assert found["food"] == found["staff"] == 0


@pytest.mark.parametrize("negator", ["not", "isn't"])
def test_a_negator_is_credited_and_its_word_does_not_count_against(negator):
    def negating(text):
        return -2 if f"{negator} great" in text else adding(text)

    assert weights(f"it {negator} great", negating, NEGATIVE) == pytest.approx({"it": 0, negator: 5, "great": 2})


def test_a_word_counts_for_what_it_does_to_another_clause():
    found = weights("great food, or so they claim", lambda text: -2 if "claim" in text and "great" in text else 0, 0)
    assert found["claim"] > 0


def test_a_lone_word_supports_its_label_whatever_the_model_makes_of_nothing():
    assert weights("great", lambda text: 2 if text else 9) == pytest.approx({"great": 2})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I can’t, it's 4.5!", ["I", "can’t", "it's", "4.5"]),
        ("“好吃”……[泪]👍🏽 :(", ["好吃", "[泪]", "👍🏽", ":("]),
        ("½ off", ["½", "off"]),
        ("回复@小明：質量<br>ＯＫ http://a.cn/b", ["質量", "ＯＫ"]),
        ("?!", ["?", "!"]),
    ],
)
def test_spans_are_the_callers_own_words(text, words):
    assert [span.text for span in explain(text, adding)] == words


def test_deleting_leaves_an_ordinary_text():
    assert delete("not very good", 4, 8) == "not good"
    assert delete("不太好", 1, 2) == "不好"
    assert delete("good很bad", 4, 5) == "good bad"


def test_every_word_of_an_ordinary_long_review_is_weighed():
    text = " ".join(f"The parcel number {number} came in a box." for number in range(55))
    assert len(text) > 1900
    assert [span.text for span in explain(text, adding)] == re.findall(r"\w+", text)


@pytest.mark.slow
def test_the_words_that_matter_are_found_in_the_longest_text():
    text = filler(99_900)
    found = explain(f"{text[:40_000]}slow{text[40_000:70_000]}great{text[70_000:]}", adding)
    assert [(span.text, span.start) for span in found if span.weight] == [("slow", 40_000), ("great", 70_004)]


@pytest.mark.slow
@pytest.mark.parametrize("length", [100, 2_000, 100_000])
@pytest.mark.parametrize("pause", ["，", "", "!?" * 20])
def test_the_model_reads_the_text_once_more_and_a_fixed_amount_besides(length, pause):
    read = []

    def counting(text):
        read.append(len(text))
        return 0

    explain(re.sub("[，。]", pause, filler(2 * length))[:length], counting)
    assert sum(read) <= length + 25_000
