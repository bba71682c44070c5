"""The ways in which people write one label."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_WORDS = {
    -2: "very_negative strongly_negative 非常负面 非常負面 非常消极 非常不满意 很不满意",
    -1: "negative neg bad false unfavorable unfavourable 👎"
    " 负面 負面 负向 負向 负 負 消极 消極 差评 差評 差 贬义 不满意",
    0: "neutral neu neut 中性 中立 中评 中評 中 一般",
    1: "positive pos good true favorable favourable 👍 正面 正向 正 积极 積極 好评 好評 好 褒义 满意",
    2: "very_positive strongly_positive 非常正面 非常积极 非常满意 很满意",
}
LEVELS = {word.replace("_", " "): level for level, words in _WORDS.items() for word in words.split()}
NO_LABEL = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "?"})

_UNRATED = NO_LABEL | {"-", "none", "unrated", "not rated", "sml str0", "allstar0", "未评分", "无", "无评分"}

_MAX_LABEL_CHARACTERS = 30
_NUMBER = re.compile(r"[-+]?\d{1,9}(?:[.,]\d{1,9})?")
_STARS = re.compile(r"([0-5](?:[.,]\d)?) ?(?:stars?|颗?星|顆星|★|分? ?/ ?5分?|out of 5(?: stars)?)")
_OUT_OF_TEN = re.compile(r"(\d\d?(?:[.,]\d)?)分? ?(?:/ ?10分?|out of 10(?: stars)?)")
_STAR_CLASS = re.compile(r"(?:sml str|allstar)([0-5])([05])")  # Dianping's and Douban's CSS classes
_STAR_ROW = re.compile(r"([★⭐]{1,5})☆*")
_STAR_WORDS = {
    **{f"{digit}星": stars for stars, digit in enumerate("一二三四五", 1)},
    **{word: stars for stars, word in enumerate(["很差", "较差", "还行", "推荐", "力荐"], 1)},
}


class Rating(NamedTuple):
    """A value, and the top of its scale if the cell says that itself."""

    value: float
    top: int | None


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """One spelling for `Positive ` and `positive`, and for `1`, `+1` and `1.0`."""
    key = unicodedata.normalize("NFKC", label).casefold().replace("−", "-")
    key = re.sub(r"[\ufeff\ufe0f\u200b]|^__label__", "", key).strip()
    key = key.rstrip(".。") or key
    if (number := as_number(key)) is not None:
        return str(int(number) if number.is_integer() else number)
    return " ".join(re.sub(r"(?<=\w)[-_](?=\w)", " ", key).split())


def as_number(key: str) -> float | None:
    return float(key.replace(",", ".")) if _NUMBER.fullmatch(key) else None


def as_rating(key: str) -> Rating | None:
    """The rating in a label such as `4`, `4分`, `4星` or `8/10`."""
    if (stars := _as_stars(key)) is not None:
        return Rating(stars, 5)
    of_ten = _OUT_OF_TEN.fullmatch(key)
    value = as_number(of_ten[1] if of_ten else key.removesuffix("分").strip())
    return None if value is None else Rating(value, 10 if of_ten else None)


def names_scale(key: str) -> bool:
    """Whether a label is a rating that says what it is out of."""
    return (rating := as_rating(key)) is not None and rating.top is not None


def is_unrated(text: str) -> bool:
    """Whether a cell says that there is no rating: a blank, a word for one, or zero."""
    if len(text) >= _MAX_LABEL_CHARACTERS:
        return False
    return (key := label_key(text)) in _UNRATED or ((rating := as_rating(key)) is not None and rating.value == 0)


def _as_stars(key: str) -> float | None:
    """The stars out of five in a label that says so itself, such as `4星`, `★★★★☆` or 推荐."""
    if found := _STARS.fullmatch(key):
        return as_number(found[1])
    if found := _STAR_CLASS.fullmatch(key):
        return float(f"{found[1]}.{found[2]}")
    if found := _STAR_ROW.fullmatch(key):
        return len(found[1])
    return _STAR_WORDS.get(key)


def is_verdict(text: str) -> bool:
    """Whether a cell is a known word for a polarity, or stars."""
    return len(text) < _MAX_LABEL_CHARACTERS and ((key := label_key(text)) in LEVELS or names_scale(key))
