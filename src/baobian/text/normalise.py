"""Fold the many ways to type one text into a single spelling, keeping track of offsets."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from html.entities import html5

from opencc import OpenCC

from baobian.text.aligned import AlignedText
from baobian.text.masking import mask_others
from baobian.text.mojibake import REPAIRABLE, repair
from baobian.text.scripts import PICTURES, is_plain
from baobian.text.settings import TextSettings

_MARKUP = re.compile(r"[&<\\_]")  # one quick look spares most texts three slow ones
ENTITY = re.compile(r"&(?:amp;){0,3}#?[A-Za-z0-9]{1,10};")
_TAG_END = r"(?: +[a-z-]+=[^<>]{0,300})? *+/?>"
_EMPHASIS = re.compile(rf"</?(?:b|i|u|em|strong|font){_TAG_END}", re.IGNORECASE)
# Line breaks as scrapers and Excel leave them. A lower-case letter after "\n" suggests a path: C:\new.
_BREAK = re.compile(rf"(?i:</?(?:br|p|div|span|li|ul|a){_TAG_END})|(?:\\r)?\\n(?![a-z])|_x000D_")

_SAME_LENGTH = (
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
    | {chr(code): "\ufffd" for code in range(0xD800, 0xE000)}  # lone surrogates
    | {chr(code): " " for code in [*range(0x20), *range(0x7F, 0xA0)]}
    | dict.fromkeys("\r\n\u2028\u2029", "\n")
    | dict.fromkeys("‘’‛ʼ´", "'")
    | dict.fromkeys("“”„", '"')
)
_RESPELLED = re.compile(f"[{re.escape(''.join(_SAME_LENGTH))}]")
# Soft hyphens, zero-width and direction marks, fillers, variation selectors, stray byte-order marks,
# and a joiner that has no emoji to join.
_INVISIBLE = re.compile(
    r"[\u00ad\u200b\u200c\u200e\u200f\u202a-\u202e\u2060-\u2069\u3164\ufe00-\ufe0f\ufeff\ufffc\U000e0000-\U000e01ef]+"
    rf"|\u200d(?![{PICTURES}])"
)
_COMPATIBLE = re.compile(r".[\u0300-\u036f\u3099\u309a\uff9e\uff9f]{1,8}|[^\x00-\x7f\u4e00-\u9fff]")

_SENTENCE = re.compile(r"(?:[^。!?.\n]++|\.(?![\s.]|$))+[。!?.\n]*")
_SENTENCE_EDGES = "。!?. \n"
_MAX_ANSWER_LENGTH = 4
_SPACES = re.compile(r"\s{2,}|[^\S ]")
_OUTER_SPACE = re.compile(r"^ | $")


def normalise(text: str, settings: TextSettings) -> AlignedText:
    """Clean a text for any tokeniser. Letter case is kept, since a parser reads it."""
    aligned = AlignedText(text)
    if not text.isascii():
        aligned.replace(REPAIRABLE, repair)
    if _MARKUP.search(text):
        aligned.replace(ENTITY, _unescape)
        aligned.replace(_EMPHASIS, "")
        aligned.replace(_BREAK, "\n")
    aligned.text = _RESPELLED.sub(lambda match: _SAME_LENGTH[match[0]], aligned.text)  # quicker than `translate`
    if not is_plain(aligned.text):
        aligned.replace(_INVISIBLE, "")
        if not unicodedata.is_normalized("NFKC", aligned.text):
            aligned.replace(_COMPATIBLE, partial(unicodedata.normalize, "NFKC"))
    if settings.simplify and not aligned.text.isascii():
        aligned.text = _simplifier()(aligned.text)
    if settings.mask_others:
        mask_others(aligned)
    if settings.drop_repeats and _may_repeat(aligned.text):
        _drop_repeated_sentences(aligned)
    if "  " in aligned.text or not aligned.text.isprintable():  # no white space is printable, but for the space
        aligned.replace(_SPACES, " ")
    if aligned.text != aligned.text.strip():
        aligned.replace(_OUTER_SPACE, "")
    if settings.drop_repeats and _may_echo(aligned.text):
        _drop_echo(aligned)
    return aligned


def fold(text: str, *, simplify: bool = True) -> str:
    """Normalise an entry of a list, which has no other people's words or repeats to lose."""
    return normalise(text, TextSettings(simplify=simplify, mask_others=False, drop_repeats=False)).text


def _unescape(entity: str) -> str:
    # Scrapers often escape twice: "&amp;hellip;".
    entity = re.sub(r"^&(?:amp;)+(?=.)", "&", entity)
    # html.unescape alone would find "&not" in "pens&notebooks;".
    return html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)


@cache
def _simplifier() -> Callable[[str], str]:
    # t2s maps character to character, so offsets hold. The Taiwan tables would damage Simplified text.
    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


def _may_repeat(text: str) -> bool:
    sentences = _SENTENCE.findall(text)
    return len(sentences) > 1 and len({sentence.strip(_SENTENCE_EDGES) for sentence in sentences}) < len(sentences)


def _drop_repeated_sentences(aligned: AlignedText) -> None:
    seen: dict[str, None] = {}  # in order
    question = ""  # the sentence just before, if it is a new question or heading

    def first_time_only(sentence: str) -> str:
        nonlocal question
        words = sentence.strip(_SENTENCE_EDGES)
        is_initial = len(words) < 2 and words.isascii()  # or a list's mark
        is_new = words not in seen
        seen[words] = None
        # "Cheap? No. Good? No." holds two answers, but a text that starts over holds nothing new.
        is_answer = bool(question) and len(words) <= _MAX_ANSWER_LENGTH and words not in (question, next(iter(seen)))
        question = words if is_new and sentence.rstrip().endswith(("?", ":")) else ""
        return sentence if is_new or is_initial or is_answer else ""

    aligned.replace(_SENTENCE, first_time_only)


def _may_echo(text: str) -> bool:
    """An echo's first half comes again, less any share of a separator."""
    return text[: len(text) // 2 - 1] in text[1:]


def _drop_echo(aligned: AlignedText) -> None:
    """Keep one copy of a text that is nothing but a phrase over and over, with no sentence end between."""
    for separator in ("", " ", ",", ", "):
        looped = aligned.text + separator
        period = (looped + looped).find(looped, 1)
        # Short periods are words in their own right: 哈哈哈, 666, "so so".
        if 1 < period < len(looped) >= 8:
            aligned.truncate(len(looped[:period].rstrip(", ")) or 1)
            return
