from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian import BaobianError
from baobian.themes import Theme, hide, merge, rename
from baobian.themes.file import MAX_BYTES, dump_themes, load_themes, parse_themes

WORDS = st.text(st.characters(codec="utf-8"), min_size=1, max_size=8).filter(str.strip)
START = 'format = 1\n\n[themes.seats]\nexamples = [\n  "no leg room",\n]\n\n[themes.food]\n'


def test_format_1_opens_whole():
    assert load_themes(Path(__file__).parent / "formats" / "1.toml") == (
        Theme("delivery", {"en": "Getting it here", "zh": "送货"}, ("delivery", "快递太慢")),
        Theme("lid", {"en": "Lid", "zh": "Lid"}, ("the lid is bad",), merge_into="把手"),
        Theme("把手", {"en": "Parts", "zh": "Parts"}, ("handle",)),
        Theme("price", {"en": "Price", "zh": "Price"}, ("price",), hidden=True),
    )


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(WORDS, min_size=2, max_size=4, unique=True), WORDS)
def test_any_words_come_back(keys, name):
    themes = tuple(Theme(key, {"en": key, "zh": name}, (key,)) for key in keys)
    themes = rename(hide(merge(themes, keys[0], keys[1]), keys[1]), keys[0], name)
    assert parse_themes(dump_themes(themes), "themes.toml") == themes


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("rest", "line", "cause"),
    [
        ("name = “Meals”\n", 9, "not TOML"),
        ('name = "Meals"\nexample = ["cold"]\n', 10, 'no "example"'),
        ('examples = [\n  "cold",\n  3,\n]\nhidden = true\n', 9, "not phrases"),
        ('name = " "\n', 9, "not a name"),
        ('hidden = "yes"', 9, "neither true nor false"),
        ('\nmerge_into = "seat"\n', 10, 'no theme "seat"'),
        ('merge_into = "drinks"\n[themes.drinks]\nmerge_into = "food"\n', 11, "into itself"),
        ("[themes.seats]\n", 9, "not TOML"),
        ("[theme.bags]\n", 9, '"theme" is not a theme'),
        ('examples = ["cold",', 9, "not TOML"),
    ],
)
def test_a_mistake_names_its_line(rest, line, cause, newline):
    with pytest.raises(BaobianError, match=cause) as raised:
        parse_themes((START + rest).replace("\n", newline), "themes.toml")
    assert f"line {line}" in str(raised.value)


def test_a_theme_needs_only_a_key_and_may_be_merged_by_name():
    themes = parse_themes('[themes.a]\nname = "Leg room"\n[themes.seats]\nmerge_into = "leg room"', "themes.toml")
    assert [(theme.examples, theme.merge_into) for theme in themes] == [(("Leg room",), None), (("seats",), "a")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"format = 2", "Upgrade"),
        ("# 座位".encode("gbk"), "not UTF-8"),
        (b"#" * (MAX_BYTES + 1), "over"),
        (None, "Cannot read"),
    ],
    ids=["later", "encoding", "size", "missing"],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, cause):
    if content:
        (tmp_path / "themes.toml").write_bytes(content)
    with pytest.raises(BaobianError, match=cause):
        load_themes(tmp_path / "themes.toml")
