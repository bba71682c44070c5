from collections import Counter

import pytest

from baobian.text.settings import TextSettings
from baobian.text.tokeniser import Token
from baobian.text.vocabulary import UNKNOWN, Vocabulary
from baobian.text.words import WordTokeniser


def words(text, tokeniser="words", **lists):
    return [token.text for token in WordTokeniser(TextSettings(tokeniser=tokeniser), **lists).tokens(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("外卖很快，味道不错", "外卖 很快 , 味道 不错"),
        ("iPhone15的屏幕very good", "iPhone15 的 屏幕 very good"),
        ("It isn’t bad, I'd say", "It is n't bad , I 'd say"),
        ("it is n't bad", "it is n't bad"),
        ("4.5 stars... $1,200 :-(", "4.5 stars ... $ 1,200 :-("),
        ("[泪][笑哭R][doge][666]", "[泪] [笑哭R] [doge] [666]"),
        ("👍🏽👍👩\u200d🍳🇨🇳", "👍🏽 👍 👩\u200d🍳 🇨🇳"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_characters_split_only_chinese():
    assert words("味道good[泪]", "characters") == ["味", "道", "good", "[泪]"]


def test_tokens_point_into_the_callers_string():
    assert WordTokeniser(TextSettings()).tokens(" 質量<br>ＯＫ&hellip;") == [
        Token("质量", 1, 3),
        Token("OK", 7, 9),
        Token("...", 9, 17),
    ]


def test_stop_words_match_however_they_are_typed():
    assert words("The 这个味道，不错", stopwords=["THE ", "這個", "，", ""]) == ["味道", "不错"]


def test_a_text_of_stop_words_alone_is_kept():
    assert words("一般", stopwords=["一般"]) == ["一般"]


@pytest.mark.parametrize("tokeniser", ["words", "characters"])
def test_the_longest_user_word_wins(tokeniser):
    assert words("绝绝子啊", tokeniser, user_words=["绝绝", "絕絕子"]) == ["绝绝子", "啊"]


def test_user_words_match_whole_english_words():
    assert words("Wi-Fi in the catalog", user_words=["wi-fi", "cat"]) == ["Wi-Fi", "in", "the", "catalog"]


def test_a_listed_word_is_not_mistaken_for_a_repeat():
    assert words("said bla bla bla today", user_words=["bla bla bla"]) == ["said", "bla bla bla", "today"]


def test_a_vocabulary_counts_and_cuts():
    counts = Counter("bacaba")
    assert Vocabulary.commonest(counts, min_count=2).entries == ("a", "b")
    vocabulary = Vocabulary.commonest(counts, limit=1)
    assert (len(vocabulary), vocabulary.ids(["a", "b"])) == (2, [1, UNKNOWN])


@pytest.fixture
def tokeniser():
    made = WordTokeniser(TextSettings(bigrams=True), stopwords=["the"], user_words=["绝绝子"])
    made.vocabularies = {"words": Vocabulary(["not", "good", "绝绝子"]), "bigrams": Vocabulary(["not good", "绝绝子 "])}
    return made


def test_each_token_has_an_id_for_each_feature(tokeniser):
    known, empty = tokeniser.encode(["NOT the good tea绝绝子", ""])
    assert known.tolist() == [[1, 1], [2, 0], [0, 0], [3, 2]]
    assert empty.tolist() == [[0, 0]]
    assert tokeniser.sizes == {"words": 4, "bigrams": 3}


def test_saving_keeps_the_vocabulary_and_both_lists(tokeniser):
    loaded = WordTokeniser.load(tokeniser.files().__getitem__, tokeniser.settings)
    assert loaded.encode(["not the good绝绝子"])[0].tolist() == [[1, 1], [2, 0], [3, 2]]
    assert loaded.files() == tokeniser.files()
