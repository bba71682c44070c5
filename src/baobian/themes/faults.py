"""Name the complaints that share a verb or an adjective: "Won't open" says more than "Open"."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from baobian.text.normalise import fold
from baobian.themes.names import capitalised
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.terms import FUNCTION_WORD, word_key

_MAX_MEMBERS = 200
_MIN_DENIED = 0.2  # of the complaints' reviews, that deny a word, for that to name them
_MIN_SHARED = 0.15  # of the reviews that use a word, for the words around it to join the name
_MAX_WORDS = 4
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
_PARTICLES = ("up", "in", "on", "off", "out", "back")
_DENIAL = re.compile(
    r"\b(?P<denial>(?:ca|wo|do|does|did|could|would)n'?t|(?:can|do|does|did|will|could|would) ?not|not|no longer|never"
    r"|(?:unable|not able|hard|difficult|impossible|fail(?:s|ed)?) to|stop(?:s|ped)|quit|too) "
    r"(?:(?:be able to|seem to|even|always|really|very|that|as|so|be|an?) )*"
    r"(?P<word>[a-z]{3,})(?P<particle> (?:up|out|off)\b| (?:in|on)$)?"
)

_Uses: TypeAlias = dict[str, set[int]]  # the reviews that use each word or phrase


class Fault(NamedTuple):
    """`key` is that of the word that its complaints share, and `name` their usual way to say it."""

    key: str
    name: str


def name_fault(opinions: Opinions, complaints: Indices, products: Container[str]) -> Fault | None:
    """None if no two of their reviews share an English word."""
    complaints = complaints[:_MAX_MEMBERS]
    plain, denied = (defaultdict[str, _Uses](lambda: defaultdict(set)) for _ in range(2))
    for review, phrase in zip(opinions.review[complaints].tolist(), opinions.phrase[complaints], strict=True):
        phrase = fold(phrase).lower()
        for found in _DENIAL.finditer(phrase):
            if _is_content(found["word"], products):
                said = f"{found['denial']} {found['word']}{found['particle'] or ''}"
                denied[word_key(found["word"])][said].add(review)
        for word, around in _in_context(_WORD.findall(phrase), products):
            plain[word_key(word)][around].add(review)

    key, reviews = _commonest(denied)
    if reviews >= max(2, _MIN_DENIED * opinions.reviews(complaints)):
        return Fault(key, capitalised(min(denied[key], key=lambda it: (-len(denied[key][it]), len(it), it))))
    key, reviews = _commonest(plain)
    shared = {said: len(own) for said, own in plain[key].items() if len(own) >= max(2, _MIN_SHARED * reviews)}
    name = max(sorted(shared), key=lambda said: (" " in said, shared[said], len(said)), default=None)
    return Fault(key, capitalised(name)) if name else None


def _in_context(words: list[str], products: Container[str]) -> Iterator[tuple[str, str]]:
    """Each content word, with each run of words that holds it and could stand alone."""
    is_content = [_is_content(word, products) for word in words]
    for start in range(len(words)):
        for end in range(start + 1, min(start + _MAX_WORDS, len(words)) + 1):
            if is_content[start] and (is_content[end - 1] or (end - start == 2 and words[end - 1] in _PARTICLES)):
                said = " ".join(words[start:end])
                yield from ((words[index], said) for index in range(start, end) if is_content[index])


def _is_content(word: str, products: Container[str]) -> bool:
    is_function = len(word) < 3 or "'" in word or FUNCTION_WORD.fullmatch(word)
    return not is_function and bool(key := word_key(word)) and key not in products


def _commonest(uses: Mapping[str, _Uses]) -> tuple[str, int]:
    """The key that most reviews use, and their number."""
    counts = Counter({key: len(set[int]().union(*uses[key].values())) for key in sorted(uses)})
    return next(iter(counts.most_common(1)), ("", 0))
