"""Whether a text is in a language that a model was trained on.

The language identifier takes about a second and 100 MB to load, so only texts that fail a cheap test reach it.
"""

import re
import threading
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from baobian.text.scripts import HAN, LATIN, LATIN_WORD, is_chinese, is_plain

DEFAULT_LANGUAGES = ("en", "zh")

_SAMPLE_CHARACTERS = 400
_LETTER = re.compile(r"[^\W\d_]")
# Runs only: a lone の or Д is decoration in a Chinese post. The second class holds Indic and Thai vowel marks.
_OTHER_SCRIPT = re.compile(rf"(?:[^\W\d_{HAN}{LATIN}][\u0900-\u0e7f]*){{2,}}")
_MIN_OTHER_SCRIPT = 0.25  # of the letters
_MIN_UNKNOWN_WORDS = 2  # one is a name or a slip, and too little to identify
_MAX_SUPPORTED_PROBABILITY = 0.01
# The identifier's names for Wu, Cantonese and Nigerian Pidgin, which it also gives to informal Chinese and English.
_VARIETIES = {"wuu": "zh", "yue": "zh", "pcm": "en"}
_MIN_TRAINING_SHARE = 0.02
_MIN_TRAINING_TEXTS = 200  # enough whatever their share
_loading = threading.Lock()


def is_foreign(text: str, languages: Collection[str] = DEFAULT_LANGUAGES) -> bool:
    """Whether a normalised text is clearly in none of `languages`, which include Chinese and English."""
    sample = text[:_SAMPLE_CHARACTERS]
    if not _may_be_foreign(sample):
        return False
    probabilities = _identify(sample)
    return sum(probabilities[language] for language in languages) < _MAX_SUPPORTED_PROBABILITY


def training_languages(texts: Sequence[str]) -> set[str]:
    """Chinese, English, and each other language that makes up a fair part of the normalised texts."""
    counts = Counter(_identify(text[:_SAMPLE_CHARACTERS]).most_common(1)[0][0] for text in texts if is_foreign(text))
    enough = min(_MIN_TRAINING_SHARE * len(texts), _MIN_TRAINING_TEXTS)
    return {*DEFAULT_LANGUAGES, *(language for language, count in counts.items() if count >= enough)}


def _may_be_foreign(text: str) -> bool:
    if not is_plain(text) and (runs := _OTHER_SCRIPT.findall(text)):
        letters = "".join(runs)
        # Kaomoji repeat a few letters, and words do not.
        if len(set(letters)) > 2 and len(letters) >= _MIN_OTHER_SCRIPT * len(_LETTER.findall(text)):
            return True
    words = set(LATIN_WORD.findall(text.lower()))
    unknown = len(words - _english_words())
    return unknown >= _MIN_UNKNOWN_WORDS and 2 * unknown > len(words) and not is_chinese(text)


def _identify(text: str) -> Counter[str]:
    """Each language's probability, by its ISO 639 code."""
    with _loading:
        identifier = _identifier()
    probabilities = Counter(dict(identifier.rank(text)))
    for variety, language in _VARIETIES.items():
        probabilities[language] += probabilities.pop(variety, 0)
    return probabilities


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def _english_words() -> frozenset[str]:
    _comment, words = Path(__file__).with_name("english_words.txt").read_text(encoding="utf-8").split("\n", 1)
    return frozenset(words.split())
