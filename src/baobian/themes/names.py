"""Name themes in their reviewers' words, so that each name tells its theme from the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from baobian.text.scripts import is_chinese
from baobian.text.segment import Segmenter
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.terms import bare, term_key

_MAX_MEMBERS = 200  # of a theme, that are read for its name
_MAX_NAME_BYTES = 30
_WORD_WEIGHT = 0.4  # of a word among the judging ones, against a term
_MIN_SECOND = 0.5  # of the first word's score, for a second to join it in the name
_COMMAS = {"en": ", ", "zh": "、"}
_SEGMENTER = Segmenter()
_WORD = re.compile(r"[^\W\d_]{2,}")
_FUNCTION_WORD = re.compile(
    "an|the|and|or|but|if|so|as|at|by|for|from|in|into|of|off|on|out|to|up|with|about|after|than|then|when|while|what"
    "|which|how|there|am|is|are|was|were|be|been|being|do|does|did|ha(?:s|d|ve)|can|ca|cannot|could|will|wo|would|should"
    "|dont|cant|doesnt|get|gets|got|keeps?|makes?|not|no|never|me|my|we|our|your|its|their|all|any|some|very|too|really"
    "|just|even|still|also|always|only|more|most|much|many|lots?|bit|well|like|good|great|nice|best|love|bad|poor|worst"
    "|terrible|非常|特别|比较|有点|真的|实在|十分|一直|一点|一个|一下|根本|完全|还是|就是|不是|没有|不能|不会|可以|什么|怎么|这么"
    "|那么|这样|已经|而且|但是|感觉|居然|竟然|时候|不错|不好|不行|满意|喜欢|垃圾|[很太挺真超还也都].",
    re.IGNORECASE,
)


class Name(NamedTuple):
    """`words` are those that it was made from, the best first."""

    names: dict[str, str]
    words: list[str]


def name_themes(opinions: Opinions, clusters: Sequence[Indices], banned: Container[str]) -> list[Name]:
    """A word scores by how many of a theme's opinions use it, and by how few others do. `banned` holds `term_key`s."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    used = [[_words(opinions, index, spellings) for index in cluster[:_MAX_MEMBERS].tolist()] for cluster in clusters]
    weights = [len(cluster) / len(own) for cluster, own in zip(clusters, used, strict=True)]
    overall: dict[str, float] = defaultdict(float)
    for own, weight in zip(used, weights, strict=True):
        for key in (key for words in own for key in words):
            overall[key] += weight

    def ranked(own: list[dict[str, bool]], weight: float) -> list[tuple[float, str]]:
        counts = Counter(key for words in own for key in words)
        terms = Counter(key for words in own for key, is_term in words.items() if is_term)
        return sorted(
            (-(terms[key] + _WORD_WEIGHT * (count - terms[key])) * (count * weight / overall[key]) ** 0.5, key)
            for key, count in counts.items()
            if key not in banned and (count > 1 or terms[key])
        )

    def name(own: list[dict[str, bool]], weight: float) -> Name:
        chosen: dict[str, list[str]] = {}
        for score, key in ranked(own, weight):
            if (language := _language(key)) not in chosen:
                others = ranked([words for words in own if key not in words], weight)
                second = (other for it, other in others if it <= _MIN_SECOND * min(score, -3) and _adds(other, key))
                chosen[language] = [key, *list(second)[:1]]
        words = {language: [_spelling(spellings[key]) for key in keys] for language, keys in chosen.items()}
        names = {language: capitalised(_COMMAS[language].join(each)) for language, each in words.items()}
        return Name(names, [word for each in words.values() for word in each])

    return [name(own, weight) for own, weight in zip(used, weights, strict=True)]


def capitalised(name: str) -> str:
    """ "iPad" stays as it is."""
    return name[:1].upper() + name[1:] if name[:2].islower() else name


def _words(opinions: Opinions, index: int, spellings: dict[str, Counter[str]]) -> dict[str, bool]:
    """The keys of an opinion's words, each with whether it is of the term."""
    term, words = bare(opinions.term[index]), dict[str, bool]()
    whole = [term] if len(term.encode()) <= _MAX_NAME_BYTES and re.fullmatch(r"[\w '/&+-]+", term) else []
    for word in dict.fromkeys([*whole, *_content_words(opinions.phrase[index])]):
        if key := term_key(word):
            spellings[key][word] += 1
            # The last word of "battery life" is its head, and of 安装师傅 either may be.
            words[key] = words.get(key, False) or (term.endswith(word) if word.isascii() else word in term)
    return words


def _content_words(phrase: str) -> Iterator[str]:
    words = (phrase[start:end] for start, end in _SEGMENTER.spans(phrase))
    return (word for word in words if _WORD.fullmatch(word) and not _FUNCTION_WORD.fullmatch(word))


def _spelling(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda spelling: (-spellings[spelling], spelling.swapcase()))


def _language(word: str) -> str:
    return "zh" if is_chinese(word) else "en"


def _adds(second: str, first: str) -> bool:
    return _language(second) == _language(first) and first[:4] not in second and second[:4] not in first
