"""Aspects on the bundled model's opinions."""

import pytest

import baobian
from baobian.aspects import verdicts

SIGNS = {"negative": "-", "neutral": "0", "positive": "+"}
JUDGED = {
    "太贵了": "price-",
    "虽然贵，但是好吃": "price- taste+",
    "质量好 物流快 客服态度差": "quality+ delivery+ service-",
    "质量很好物流太慢": "quality+ delivery-",
    "價格便宜，服務態度很差": "price+ service-",
    "味道和服务都很好": "taste+ service+",
    "至于服务，真的不敢恭维": "service-",
    "快递员态度很差": "delivery-",
    "WiFi 很慢，iPhone 15 的电池也不行": "network- battery-",
    "房间很大。宾馆反馈2008年7月14日：我们的服务很好": "room+",
    "Pros: battery life. Cons: the screen": "battery+ screen-",
    "Great food and terrible service.": "taste+ service-",
    "I love the food and the decor": "taste+ ambience+",
    "Service? Terrible.": "service-",
    "I ordered the pizza, and it was awful.": "taste-",
    "Although the room was small, we loved our stay.": "room-",
    "The price of $1,299.99 is too high. Never again": "price-",
    "Batteries died fast... shipping was quick": "battery- delivery+",
    "Great product<br>Slow shipping": "delivery-",
    "【价格】实惠【服务】很差": "price+ service-",
}
MISREAD = {
    "拍照效果：无 待机时间：很长": "battery+",
    "A gorgeous screen let down by a feeble battery": "screen+ battery-",
}
XFAIL = pytest.mark.xfail(strict=True, reason="the bundled encoder misreads it; docs/aspects.md lists the kinds")


def summary(aspects):
    return " ".join(key + SIGNS[each.prediction.label] for key, each in verdicts(aspects).items())


@pytest.mark.parametrize(
    ("text", "expected"), [*JUDGED.items(), *(pytest.param(*case, marks=XFAIL) for case in MISREAD.items())]
)
def test_each_aspect_gets_its_own_verdict(analyzer, text, expected):
    assert summary(analyzer.aspects(text)) == expected


def test_an_aspect_spans_its_term_and_the_words_that_judge_it(analyzer):
    text = "  @小王 &amp; http://a.cn/x\u200b <b>ＰＲＩＣＥ</b> is great, I bought it in May"
    (price,) = analyzer.aspects(text)
    assert isinstance(price, baobian.Aspect)
    assert text[price.term_start : price.term_end] == "ＰＲＩＣＥ"
    assert text[price.start : price.end] == "ＰＲＩＣＥ</b> is great"


def test_an_opinion_with_no_listed_term_goes_to_the_nearest_aspect_or_to_none(analyzer, terms, save_set):
    path = save_set('[aspects]\ndelivery = ["delivery", "shipping"]\nprice = ["price"]')
    late, ugly = "It arrived two weeks late", "The colour is hideous"
    assert terms(late, path) == []
    assert list(map(summary, analyzer.aspects_many([late, ugly, "Never again"], path))) == ["delivery-", "", ""]


def test_a_heading_with_no_answer_gives_no_aspect(analyzer):
    assert list(verdicts(analyzer.aspects("拍照效果：无 待机时间：很长"))) == ["battery"]


def test_a_term_that_is_only_mentioned_is_neutral(analyzer):
    assert summary(analyzer.aspects("I am reading the menu.", "food")) == "menu0"


@pytest.mark.parametrize("text", [None, float("nan"), 5, "", "此用户没有填写评价。", "物流很慢" * 30_000])
def test_a_text_that_is_not_scored_has_no_aspects(analyzer, text):
    assert analyzer.aspects(text) == []


def test_a_set_decides_what_a_word_means(analyzer):
    assert summary(analyzer.aspects("速度很慢", "food")) == "delivery-"
    assert summary(analyzer.aspects("速度很慢", "apps")) == "performance-"
    assert summary(analyzer.aspects("这个手机速度很慢")) == "performance-"


def test_a_verdict_takes_the_side_of_all_the_opinions(analyzer):
    assert summary(analyzer.aspects("Great pizza. Awful soup. Great pasta. Great salad.", "food")) == "taste+"
    assert summary(analyzer.aspects("Great pizza. Awful soup. Terrible pasta.", "food")) == "taste-"


@pytest.mark.slow
def test_a_text_with_no_punctuation_is_read_near_the_term(analyzer):
    (delivery,) = analyzer.aspects("啦" * 1000 + "物流很慢" + "哈" * 1000, "shops")
    assert delivery.start <= 1000 < delivery.end < delivery.start + 200
