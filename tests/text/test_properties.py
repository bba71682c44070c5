"""What holds for every text and every tokeniser."""

import html
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian.model.folder import load_model, load_tokeniser
from baobian.text import normalise
from baobian.text.intake import MAX_CHARACTERS, reason_to_skip
from baobian.text.languages import is_foreign
from baobian.text.settings import TextSettings
from baobian.text.vocabulary import Vocabulary
from baobian.text.words import WordTokeniser

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

WORDS = [
    "质量",
    "很好",
    "难吃",
    "这个",
    "good",
    "isn't",
    "BAD",
    "4.5",
    "café",
    "[泪]",
    "👍🏽",
    " ",
    ",",
    "!",
    "。",
    "&",
]
TRAPS = [
    *["&amp;", "&hellip;", "&#1;", "&#xd800;", "<br>", "<b>", "\\n", "\n", "\x00", "\ud83d", "\ude00", "\ufeff"],
    *["\u200d", "\u0301", "…", "ﷺ", "İ", "ß", "ｶﾞ", "髮", "\uf900", "𠮷", "@", "@bob", "//@", "回复", ":", "?", "."],
    *["http://a.cn/", "【商家回复】", "很好。很好。", "</s>"],
]
any_character = st.characters(exclude_categories=[])  # surrogates too
any_text = st.lists(st.sampled_from(WORDS + TRAPS) | any_character, max_size=25).map("".join)
plain_text = st.lists(st.sampled_from(WORDS), max_size=15).map("".join)
ascii_text = st.lists(st.sampled_from([*filter(str.isascii, WORDS + TRAPS)]) | st.characters(max_codepoint=127)).map(
    "".join
)
echo = st.builds(
    lambda text, joint, times: joint.join([text] * times),
    any_text,
    st.sampled_from(["", " ", ",", ", ", ". ", "。"]),
    st.integers(2, 4),
)

RESPELLINGS = {
    "traditional": lambda text: text.translate(str.maketrans("质难这个泪", "質難這個淚")),
    "full width": lambda text: text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}),
    "curly": lambda text: text.replace("'", "’"),
    "escaped": html.escape,
    "escaped twice": lambda text: html.escape(html.escape(text)),
    "decomposed": lambda text: text.replace("é", "e\u0301"),
    "zero width": lambda text: "\ufeff" + "\u200b".join(text),
    "padded": lambda text: f"\t<p>{text.replace(' ', '  ')}</p>\r\n",
}


@pytest.fixture(scope="module", params=["words", "characters", "lists", "subwords"])
def tokeniser(request, subwords):
    if request.param == "subwords":
        return subwords
    if request.param == "lists":
        made = WordTokeniser(TextSettings(), stopwords=["这个", ","], user_words=["量很", "good !", "İ"])
    else:
        made = WordTokeniser(TextSettings(tokeniser=request.param))
    made.vocabularies = {"words": Vocabulary(["good", "质量"])}
    return made


@seeded
@given(text=any_text)
def test_offsets_index_the_callers_string_and_never_run_backwards(tokeniser, text):
    tokens = tokeniser.tokens(text)
    assert all(0 <= token.start < token.end <= len(text) for token in tokens)
    assert all(left.start <= right.start and left.end <= right.end for left, right in pairwise(tokens))


@seeded
@given(text=any_text)
def test_any_text_gives_a_row_of_ids_for_each_token(tokeniser, text):
    (ids,) = tokeniser.encode([tokeniser.normalise(text)])
    assert ids.shape == (max(len(tokeniser.tokens(text)), 1), 1)
    assert 0 <= ids.min() <= ids.max() < tokeniser.sizes["words"]


@seeded
@given(text=any_text)
def test_normalised_text_is_clean_and_all_of_it_is_in_a_word(text):
    tokeniser = WordTokeniser(TextSettings())
    normalised = tokeniser.normalise(text)
    assert normalised.encode().decode() == " ".join(normalised.split())
    assert "".join(token.text for token in tokeniser.tokens(text)) == normalised.replace(" ", "")


@pytest.mark.parametrize("respell", RESPELLINGS.values(), ids=RESPELLINGS)
@settings(seeded, max_examples=50)
@given(text=plain_text)
def test_equivalent_spellings_give_equal_tokens_that_point_at_their_own_spelling(respell, text):
    tokeniser = WordTokeniser(TextSettings(drop_repeats=False))
    typed = respell(text)
    tokens = tokeniser.tokens(typed)
    assert [token.text for token in tokens] == [token.text for token in tokeniser.tokens(text)]
    assert all(tokeniser.normalise(typed[token.start : token.end]) == token.text for token in tokens)


@seeded
@given(texts=st.lists(any_text, min_size=2, max_size=4))
def test_a_texts_ids_do_not_depend_on_its_batch(subwords, texts):
    normalised = [subwords.normalise(text) for text in texts]
    together = [ids.tolist() for ids in subwords.encode(normalised)]
    assert together == [subwords.encode([text])[0].tolist() for text in normalised]


@pytest.fixture(scope="module")
def bundled():
    return load_tokeniser(*load_model("fast"))


@seeded
@given(texts=st.lists(ascii_text | any_text, max_size=3))
def test_ids_are_the_same_with_and_without_offsets(bundled, subwords, texts):
    for tokeniser in (bundled, subwords):
        normalised = [tokeniser.normalise(text) for text in texts]
        quick, (aligned, _) = tokeniser.encode(normalised), tokeniser.encode_with_spans(normalised)
        assert [ids.tolist() for ids in quick] == [ids.tolist() for ids in aligned]


@seeded
@given(text=any_text | echo)
def test_a_step_is_skipped_only_where_it_would_change_nothing(text):
    def normalised():
        aligned = normalise.normalise(text, TextSettings())
        return aligned.text, aligned.to_source((index, index + 1) for index in range(len(aligned.text)))

    quick = normalised()
    with patch.multiple(normalise, is_plain=lambda _: False, _may_repeat=lambda _: True, _may_echo=lambda _: True):
        assert normalised() == quick


@pytest.mark.parametrize(
    "unit", ["a", "1.", " ", "好", "@a", "<a b=", "&amp;", "www.", "\u0301", "плохо", "【商家回复】"]
)
def test_the_longest_text_is_read_to_its_end(unit):
    """Each of these would take minutes if a pattern rescanned the run from every start."""
    ending = "\n追评:差"
    text = (unit * MAX_CHARACTERS)[: MAX_CHARACTERS - len(ending)] + ending
    tokeniser = WordTokeniser(TextSettings())
    assert reason_to_skip(text) is None
    assert tokeniser.tokens(text)[-1] == ("差", MAX_CHARACTERS - 1, MAX_CHARACTERS)
    assert is_foreign(tokeniser.normalise(text)) == (unit == "плохо")
