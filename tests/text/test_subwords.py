from baobian.text.settings import TextSettings
from baobian.text.subwords import SubwordTokeniser


def ids(tokeniser, text):
    return tokeniser.encode([tokeniser.normalise(text)])[0][:, 0].tolist()


def test_pieces_are_neither_padded_nor_cut_short(subwords):
    assert ids(subwords, "Unbelievable! 很好吃") == [4, 6, 7, 11, 3, 8, 9]
    assert subwords.sizes == {"words": 12}


def test_pieces_point_into_the_callers_string(subwords):
    text = "<br>Ｕnbelievable很好吃"
    assert [text[start:end] for _, start, end in subwords.tokens(text)] == ["Ｕn", "believ", "able", "很", "好吃"]


def test_a_letter_that_grows_in_lower_case_shifts_nothing(subwords):
    assert subwords.tokens("İİ好吃")[-1] == ("好吃", 2, 4)


def test_case_can_be_kept(definition):
    cased = SubwordTokeniser(TextSettings(tokeniser="subwords", lowercase=False), definition)
    assert ids(cased, "good") == [5] != ids(cased, "GOOD")


def test_a_users_end_mark_stays_text(subwords):
    assert 2 not in ids(subwords, "good</s>good")


def test_an_empty_text_has_one_id(subwords):
    assert ids(subwords, "") == [0]


def test_saving_and_loading(subwords):
    loaded = SubwordTokeniser.load(subwords.files().__getitem__, subwords.settings)
    text = "unbelievable! 很好吃</s>"
    assert ids(loaded, text) == ids(subwords, text)
