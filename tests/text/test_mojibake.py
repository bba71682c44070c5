import pytest

from baobian import Analyzer
from baobian.text.intake import reason_to_skip
from baobian.text.normalise import fold


def garble(text):
    """As Windows reads UTF-8: the five bytes that its code page lacks become control characters."""
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in text.encode())


@pytest.mark.parametrize(
    "text", ["垃圾游戏，一直闪退", "太好玩了，强烈推荐", "Ужасная игра, постоянно вылетает", "It’s a lovely café 👍"]
)
def test_utf8_read_in_a_western_encoding_gets_the_sound_texts_answer(text):
    analyzer = Analyzer.load("fast")
    for garbled in (garble(text), text.encode().decode("latin-1")):
        assert fold(garbled) == fold(text)
        assert analyzer.predict(garbled) == analyzer.predict(text)


def test_offsets_index_the_garbled_string():
    text = garble("It’s awful")
    span = Analyzer.load("fast").explain(text).spans[-1]
    assert text[span.start : span.end] == "awful"


@pytest.mark.parametrize(("written", "read"), [("utf-8", "gbk"), ("gbk", "utf-8"), ("gbk", "latin-1")])
def test_what_is_beyond_repair_is_not_scored(written, read):
    assert reason_to_skip("垃圾游戏，一直闪退，再也不玩了".encode(written).decode(read, "replace")) == "damaged"


@pytest.mark.parametrize("text", ["Nice café…", "good \ufffd", "¡¡¡¡¡ok", "差·······", "饕餮盛宴，觥筹交错"])
def test_sound_text_is_scored(text):
    assert reason_to_skip(text) is None
