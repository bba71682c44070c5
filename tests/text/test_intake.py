from decimal import Decimal

import numpy as np
import pytest

from baobian import BaobianError
from baobian.text import is_placeholder
from baobian.text.intake import MAX_CHARACTERS, as_text, reason_to_skip


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("好", "好"),
        (None, ""),
        (float("nan"), ""),
        (np.float32("nan"), ""),
        (Decimal("nan"), ""),
        (666, "666"),
        (0, "0"),
    ],
)
def test_cells_are_read_as_text(value, text):
    assert as_text(value) == text


@pytest.mark.parametrize(("value", "cure"), [(b"good", "Decode"), (["good"], "predict_many")])
def test_what_is_not_one_text_is_refused(value, cure):
    with pytest.raises(BaobianError, match=cure):
        as_text(value)


def test_reasons_to_skip():
    assert reason_to_skip("") == reason_to_skip(" \u3000\n") == "empty"
    assert reason_to_skip("(空)") == "placeholder"
    assert reason_to_skip("a" * MAX_CHARACTERS) is None
    assert reason_to_skip("a" * (MAX_CHARACTERS + 1)) == "too_long"


@pytest.mark.parametrize(
    "text",
    [
        "此用户没有填写评论!",
        "\ufeff此用戶沒有填寫評價。",
        "评价方未及时做出评价,系统默认好评!",
        "７天内买家未作出评价",
        "（跳过）",
        "[deleted]",
        "[removed]",
        "(Review text hidden)",
        "This user did not leave a written review.",
        " no  NEGATIVE. ",
        "This guest didn’t leave a comment.",
    ],
)
def test_placeholders_match_however_they_are_typed(text):
    assert is_placeholder(text)


@pytest.mark.parametrize(
    "text", ["此用户没有填写评论，因为太差了", "空调", "好评", "无", "No negatives at all", "!!!", "", "Deleted."]
)
def test_only_whole_placeholders_match(text):
    assert not is_placeholder(text)


def test_users_can_extend_the_placeholders(tmp_path, monkeypatch):
    own = tmp_path / "placeholders.txt"
    own.write_bytes("\ufeff这位顾客很懒\r\n\r\n# a note\r\n".encode())
    monkeypatch.setenv("BAOBIAN_PLACEHOLDERS", str(own))
    assert is_placeholder("这位顾客很懒~")
    assert is_placeholder("系统默认评论")
    assert not is_placeholder("a note")


def test_a_missing_list_of_placeholders_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("BAOBIAN_PLACEHOLDERS", str(tmp_path / "gone.txt"))
    with pytest.raises(BaobianError, match=r"BAOBIAN_PLACEHOLDERS names .*gone\.txt"):
        is_placeholder("好")
