"""Name themes in their reviewers' words, so that each name tells its theme from the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from baobian.formatting import sanitize
from baobian.opinions.opinion import MIN_SUBJECT
from baobian.text.scripts import is_chinese
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.space import MIN_VENTING, Vectors
from baobian.themes.terms import FUNCTION_WORD, bare, content_words, term_key

_MAX_MEMBERS = 200  # of a theme, that are read for its name
_MAX_NAME_BYTES = 30
_WORD_WEIGHT = 0.5  # of a word among the judging ones, against a term
_MAX_VENTING = 1000  # opinions that are read for their moods
_MAX_WORDS = 3
_MIN_LANGUAGE = 0.05  # of a theme's opinions, for it to have a name in their language
_MIN_FURTHER = 0.5  # of the first word's score, for a further one to join it in the name
_MIN_USED = 0.07  # of a theme's reviews, that use each word of its name
_MIN_NAMED = 0.25  # and that use any. With fewer, it has no one subject.
_MAX_PHRASE_LENGTH = 70
_CLARITY_WEIGHT = 1.0
_CONJUNCTION = re.compile(
    "^(?:(?:and|but|so|which|however) |但是|然后|反正|结果|而且|不过|就是|但)+(?=.)", re.IGNORECASE
)
_DANGLING = re.compile(
    r"(?:\b(?:an?|the|my|your|their|and|or|but|to|of|for|with|as|than|that|is|are|was|i|no|not|if|from|very|every)"
    "|[都就也还很太比把被给和又才偏要是：:~])$",
    re.IGNORECASE,
)
_COMMAS = {"en": ", ", "zh": "、"}

_Words: TypeAlias = dict[str, bool]


class Name(NamedTuple):
    """`words` are those that it was made from, the best first. A cluster with no one subject has none."""

    names: dict[str, str]
    words: list[str]


def name_themes(opinions: Opinions, clusters: Sequence[Indices], products: set[str]) -> list[Name]:
    """A word scores by how many of a theme's reviews use it, and by how few others do."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    venting = opinions.in_order(opinions.subject < MIN_SUBJECT)[:_MAX_VENTING]
    used = [_by_review(opinions, each, spellings) for each in [*(it[:_MAX_MEMBERS] for it in clusters), venting]]
    counts = [Counter(key for words in own for key in words) for own in used]
    overall: dict[str, float] = defaultdict(float)
    for cluster, own, own_counts in zip([*clusters, venting], used, counts, strict=True):
        for key, count in own_counts.items():
            overall[key] += count * len(cluster) / len(own)
    moods = {key for key, count in counts[-1].items() if count > 1 and count >= MIN_VENTING * overall[key]}

    def name(cluster: Indices, own: list[_Words], own_counts: Counter[str]) -> Name:
        scale = len(cluster) / len(own)
        weights = {key: (count * scale / overall[key]) ** 0.5 for key, count in own_counts.items()}
        fewest = max(_MIN_USED * len(own), min(2, len(own)))
        passed_over = products | moods | {key for key, count in own_counts.items() if count < fewest}
        weights = {key: weight for key, weight in weights.items() if key not in passed_over}
        chosen = [_chosen(own, {k: v for k, v in weights.items() if _language(k) == each}) for each in _COMMAS]
        named = [sum(not words.keys().isdisjoint(keys) for words in own) for keys in chosen]
        if sum(named) < _MIN_NAMED * len(own):
            return Name({}, [])
        ranked = sorted(zip(named, _COMMAS, chosen, strict=True), reverse=True)
        words = {
            language: [_spelling(spellings[key]) for key in keys]
            for count, language, keys in ranked
            if count >= _MIN_LANGUAGE * sum(named)
        }
        names = {language: capitalised(_COMMAS[language].join(each)) for language, each in words.items()}
        return Name(names, [word for each in words.values() for word in each])

    return list(map(name, clusters, used, counts))


def _chosen(used: list[_Words], weights: dict[str, float]) -> list[str]:
    """The best word, and then each that is nearly as good among the opinions that lack those before it."""
    chosen, needed = list[str](), 1e-9
    while len(chosen) < _MAX_WORDS and len("".join(chosen).encode()) < _MAX_NAME_BYTES / 2:
        uses: dict[str, float] = defaultdict(float)
        for key, is_term in (item for words in used for item in words.items()):
            if key in weights and all(_differs(key, other) for other in chosen):
                uses[key] += 1 if is_term else _WORD_WEIGHT
        scores = {key: count * weights[key] for key, count in sorted(uses.items()) if count > _WORD_WEIGHT}
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < needed:
            break
        needed = needed if chosen else max(_MIN_FURTHER * scores[best], 1.01)  # more than one opinion gives
        chosen.append(best)
        used = [words for words in used if best not in words]
    return chosen


def is_verbal(opinions: Opinions, members: Indices, word: str) -> bool:
    """Whether an English word is seldom what these opinions judge, as a verb or an adjective is."""
    if not word.isascii():
        return False
    key = term_key(word)
    as_term = [_words(opinions, index, defaultdict(Counter)).get(key) for index in members[:_MAX_MEMBERS].tolist()]
    return as_term.count(True) < as_term.count(False) / 4


def typical_phrase(opinions: Opinions, members: Indices, typical: Vectors) -> str:
    """The most typical phrase among those that read well."""
    finished = [not _DANGLING.search(phrase) for phrase in opinions.phrase[members]]
    phrase = opinions.phrase[members[(typical + _CLARITY_WEIGHT * opinions.clarity(members) * finished).argmax()]]
    return capitalised(sanitize(_CONJUNCTION.sub("", phrase), _MAX_PHRASE_LENGTH))


def capitalised(name: str) -> str:
    """A name such as "iPad" stays as it is."""
    return name[:1].upper() + name[1:] if name[:2].islower() else name


def _by_review(opinions: Opinions, members: Indices, spellings: dict[str, Counter[str]]) -> list[_Words]:
    """Each review has one vote for a word, however often it repeats it."""
    reviews: dict[int, _Words] = defaultdict(dict)
    for index in members.tolist():
        own = reviews[opinions.review[index]]
        own |= {key: is_term or own.get(key, False) for key, is_term in _words(opinions, index, spellings).items()}
    return list(reviews.values())


def _words(opinions: Opinions, index: int, spellings: dict[str, Counter[str]]) -> _Words:
    """The keys of an opinion's words, each with whether it is of the term."""
    term, words = bare(opinions.term[index]), dict[str, bool]()
    whole = [term] if len(term.encode()) <= _MAX_NAME_BYTES and re.fullmatch(r"[\w '/&+-]{2,}", term) else []
    for word in dict.fromkeys([*whole, *content_words(opinions.phrase[index])]):
        if (key := term_key(word)) and not FUNCTION_WORD.fullmatch(word):
            spellings[key][word] += 1
            # The last word of "battery life" is its head, and of 安装师傅 either may be.
            words[key] = words.get(key, False) or (term.endswith(word) if word.isascii() else word in term)
    return words


def _spelling(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda spelling: (-spellings[spelling], spelling.swapcase()))


def _language(word: str) -> str:
    return "zh" if is_chinese(word) else "en"


def _differs(first: str, second: str) -> bool:
    """Not so "charged" and "charges", or 安装 and 安装费."""
    return first[:4] not in second and second[:4] not in first
