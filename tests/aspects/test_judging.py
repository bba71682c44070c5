"""The public results, and what the model is asked."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import baobian
from baobian.aspects import find_aspects, load_set, verdicts
from baobian.prediction import Prediction

PIECES = [
    *["味道", "不错", "但是", "虽然", "和", "物流", "太贵", "服務", "屏幕", "其他特色", "无", "的", "很", "@小王"],
    *["price", "and", "but", "although", "it", "great", "Service"],
    *["&amp;", "<br>", "\\n", "http://a.cn/x", "İ", "ﬁ", "…", "\ud800", "\u200b", "😀", *" \n，。：:()【】?.、"],
]


def test_opposite_verdicts_in_one_sentence(analyzer):
    text = "味道不错，就是送得太慢"
    taste, delivery = analyzer.aspects(text)
    assert isinstance(taste, baobian.Aspect)
    assert (taste.aspect, taste.start, taste.end, taste.prediction.label) == ("taste", 0, 4, "positive")
    assert (delivery.aspect, delivery.start, delivery.end, delivery.prediction.label) == ("delivery", 7, 11, "negative")


def test_the_bundled_model_judges_the_words_that_the_offsets_mark():
    analyzer, text = baobian.Analyzer.load(), "味道不错，就是送得太慢"
    taste, delivery = analyzer.aspects(text)
    assert (taste.prediction.label, delivery.prediction.label) == ("positive", "negative")
    assert taste.prediction.score == pytest.approx(analyzer.predict("味道不错").score, abs=1e-5)


def test_offsets_index_the_callers_string(analyzer):
    text = "  @小王 &amp; http://a.cn/x\u200b ﬁne。<b>ＰＲＩＣＥ</b> is great"
    (price,) = analyzer.aspects(text)
    assert text[price.term_start : price.term_end] == "ＰＲＩＣＥ"
    assert text[price.start : price.end] == "ＰＲＩＣＥ</b> is great"


@pytest.mark.parametrize("text", [None, float("nan"), 5, "", "此用户没有填写评价。", "物流很慢" * 30_000])
def test_a_text_that_is_not_scored_has_no_aspects(analyzer, text):
    assert analyzer.aspects(text) == []


def test_a_set_decides_what_a_word_means(analyzer):
    assert [each.aspect for each in analyzer.aspects("速度很慢", "food")] == ["delivery"]
    assert [each.aspect for each in analyzer.aspects("速度很慢", "apps")] == ["performance"]
    assert [each.aspect for each in analyzer.aspects("这个手机速度很慢")] == ["performance"]


def test_each_distinct_passage_is_scored_once_in_one_batch(analyzer):
    texts = ["物流很慢，给妈妈买的。", "物流很慢！质量不错", "昨天买的", "物流很慢！质量不错"]
    found = find_aspects(texts, load_set("shops"), analyzer.predict_many)
    assert analyzer.batches == [["物流很慢", "质量不错"]]
    assert [len(aspects) for aspects in found] == [1, 2, 0, 2]


def test_a_verdict_takes_the_side_of_all_the_passages(analyzer):
    def verdict(text):
        taste = verdicts(analyzer.aspects(text))["taste"]
        return text[taste.start : taste.end]

    assert verdict("Great pizza. Awful soup. We had rice.") == "Awful soup"
    assert verdict("We had rice. Great pizza. Awful soup. Great pasta. Great salad.") == "Great pizza"


def test_with_unordered_labels_a_verdict_is_the_surest():
    def predict_many(texts):
        return [Prediction("anger", 0.5), Prediction("joy", 0.8)]

    (found,) = find_aspects(["物流太慢。快递员很好"], None, predict_many)
    assert verdicts(found)["delivery"].prediction.label == "joy"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_gives_terms_inside_passages_that_do_not_overlap(text):
    (found,) = find_aspects([text], None, lambda texts: [Prediction("positive", 1.0) for _ in texts])
    ends = {}
    for each in found:
        assert ends.get(each.aspect, 0) <= each.start <= each.term_start < each.term_end <= each.end <= len(text)
        ends[each.aspect] = each.end
