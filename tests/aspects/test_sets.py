"""Built-in sets, users' own, and how a file's is chosen."""

import pytest

from baobian import BaobianError
from baobian.aspects import choose_aspects, load_set
from baobian.aspects.lexicon import Role, prepare
from baobian.aspects.sets import BUILT_IN

HOTEL = ["酒店房间很大", "前台很热情，早餐一般", "隔音太差", "The bed was hard"]
PHONE = ["手机屏幕很清晰", "电池不耐用", "拍照很好", "信号太差"]


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_aspects_have_an_english_key_and_both_names(name):
    aspect_set = load_set(name)
    for key in aspect_set.keys:
        assert key.isascii()
        assert key.isidentifier()
        assert aspect_set.name(key, "en")[0].isupper()
        assert not aspect_set.name(key, "zh").isascii()


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_plain_built_in_term_is_found_whole(name):
    aspect_set = load_set(name)
    for term in aspect_set.terms:
        if term.role is not Role.IGNORED and not set(term.text) & set("(."):
            text = prepare(term.text)
            assert [mention[:2] for mention in aspect_set.lexicon.find(text)] == [(0, len(text))], term


def test_an_own_set_is_a_list_of_words_for_each_aspect(terms, save_set):
    path = save_set(
        '[aspects]\n"師資" = "老師，助教、讲师"\nexercises = ["Exercise", "C++", "too (hard|easy)"]', "utf-8-sig"
    )
    assert terms("老师很好，价格太贵", path) == ["師資=老师"]
    assert terms("Bad exercises. Far too easy. No c++", path) == [
        "exercises=exercises",
        "exercises=too easy",
        "exercises=c++",
    ]
    assert load_set(path).name("師資", "en") == "師資"


def test_an_own_set_extends_and_overrides_built_in_ones(terms, save_set):
    path = save_set(
        'extends = ["general", "shops.delivery"]\nignore = ["价格战"]\n'
        '[aspects.price]\nzh = "学费"\nwords = ["学费"]\n[aspects.refunds]\nwords = ["退款"]\nimplied = ["钱...退"]'
    )
    aspect_set = load_set(path)
    assert aspect_set.keys == ("price", "refunds", "service", "delivery")
    assert (aspect_set.name("price", "zh"), aspect_set.name("price", "en")) == ("学费", "Price")
    assert terms("学费太高。退款很慢。钱一直不退。价格战不好。快递很快", path) == [
        "price=学费",
        "refunds=退款",
        "refunds=钱一直不退",
        "delivery=快递",
    ]


def test_an_edited_file_is_read_again(save_set):
    assert load_set(save_set('[aspects]\na = ["x"]')).keys == ("a",)
    assert load_set(save_set('[aspects]\nb = ["x"]')).keys == ("b",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "has no aspects"),
        ('[aspects]\n安装 = ["师傅"]', "quote a name that is Chinese"),
        ('fit = ["size"]', "unknown field `fit`"),
        ("[aspects]\nfit = []", '"fit" has no words'),
        ("[aspects]\nfit = [1]", 'in "fit", Expected `str`'),
        ('[aspects.fit]\nword = ["size"]', "unknown field `word`"),
        ('[aspects]\nfit = ["size"]\nextends = "shops"', "Move it above"),
        ('extends = "shop"', "Extend one of: shops"),
        ('extends = "shops.shipping"', "The aspects of shops are: quality, delivery"),
        ('[aspects]\na = ["價格"]\nb = ["价格"]', 'is under "a" and "b"'),
        ('[aspects]\na = ["big|small"]', r"a \| outside"),
        ('[aspects]\na = ["too ..."]', "ends with a gap"),
        ('[aspects]\na = ["a...b...c...d"]', "more than 2 gaps"),
        (f'[aspects]\na = ["{"(a|b)" * 40}"]', "more than 1,000 spellings"),
    ],
)
def test_a_wrong_file_names_its_fault(save_set, content, cause):
    with pytest.raises(BaobianError, match=cause):
        load_set(save_set(content))


def test_an_unreadable_file_names_its_cure(save_set):
    with pytest.raises(BaobianError, match="one of: shops, food, hotels"):
        load_set("hotel")
    with pytest.raises(BaobianError, match="Save it as UTF-8"):
        load_set(save_set('[aspects]\n"安装" = ["师傅"]', "gbk"))


def test_a_file_chooses_its_sets_and_says_so(caplog):
    assert choose_aspects(HOTEL).sources == ("hotels",)
    assert 'built-in "hotels"' in caplog.text
    assert choose_aspects(PHONE, "food").sources == ("food",)
    assert choose_aspects(["", "今天天气真好"]).sources == choose_aspects([]).sources == ("general",)


def test_one_stray_word_brings_no_further_set():
    assert choose_aspects([*PHONE, "装热水会裂"]).sources == ("electronics",)


def test_the_end_of_a_sorted_file_has_its_say():
    texts = (f"{text}，{number}" for part in (HOTEL, PHONE) for number in range(600) for text in part)
    assert set(choose_aspects(texts).sources) == {"hotels", "electronics"}


@pytest.mark.parametrize(
    "text",
    ["我在贵州买的，很宝贵", "面包装在袋子里", "银行卡绑不上", "起床晚了", "a priceless costume", "I had a bad day"],
)
def test_a_term_inside_another_word_does_not_count(terms, text):
    assert terms(text) == []


def test_a_term_that_straddles_two_words_does_not_count(terms, save_set):
    path = save_set('[aspects]\ngrade = ["品质"]')
    assert terms("产品质量很好", path) == []
    assert terms("产品品质很好", path) == ["grade=品质"]
