"""Which writing systems a text uses."""

import re
from collections.abc import Iterable

# Ranges for use inside a regular expression's character class.
HAN = r"\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
LATIN = r"A-Za-z\u00aa\u00ba\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u1e00-\u1eff"
PICTURES = r"\u2190-\u2bff\U0001f000-\U0001faff"

LATIN_WORD = re.compile(rf"[{LATIN}]+")
_CHINESE_WORD = re.compile(rf"[{HAN}]{{1,2}}")  # near enough, and needs no dictionary
_NOT_PLAIN = re.compile(r"[^ -~、。\u4e00-\u9fff]")


def is_plain(text: str) -> bool:
    """Whether it holds only printable ASCII, common Chinese characters and their stops, which spares it slow steps."""
    return not _NOT_PLAIN.search(text)


def is_chinese(text: str) -> bool:
    """Whether Chinese words are at least as many as Latin ones, as in "iPhone 很好" but not "Try the 麻婆豆腐 here"."""
    return not text.isascii() and len(_CHINESE_WORD.findall(text)) >= max(1, len(LATIN_WORD.findall(text)))


def main_language(texts: Iterable[str]) -> str:
    """The code "zh" if most of the texts are Chinese, and "en" otherwise."""
    votes = [is_chinese(text) for text in texts]
    return "zh" if 2 * sum(votes) > len(votes) else "en"
