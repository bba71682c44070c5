"""The words that opinions use for their subjects."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from baobian.opinions.opinion import MIN_SUBJECT
from baobian.text.normalise import fold
from baobian.text.segment import Segmenter
from baobian.themes.opinions import POINTER, Opinions
from baobian.themes.space import MIN_VENTING

FUNCTION_WORD = re.compile(
    "an|the|and|or|but|if|so|as|at|by|for|from|in|into|of|off|on|out|to|up|with|about|after|than|then|when|while|what"
    "|which|how|there|am|is|are|was|were|be|been|being|do|does|did|ha(?:s|d|ve)|can|ca|cannot|could|will|wo|would"
    "|should|dont|cant|doesnt|get|gets|got|keeps?|makes?|not|no|never|me|my|we|our|your|its|their|all|any|some|very|too"
    "|really|just|even|still|also|always|only|more|most|much|many|lots?|bit|well|like|good|great|nice|best|love|bad"
    "|poor|worst|terrible|yet|again|now|ever|way|one|other|over|down|because|see|use|used|need|want|time"
    "|nothing|something|anything|things?|back|guys?|problems?|issues?|pretty|little|quite|super|extremely|constantly"
    "|done|having|able|don|this|that|it|they|you"
    "|非常|特别|比较|有点|真的|实在|十分|一直|一点|一个|一下|根本|完全|还是|就是|不是|没有|不能|不会|可以|什么|怎么"
    "|这么|那么|这样|已经|而且|但是|感觉|居然|竟然|时候|不错|不好|不行|满意|喜欢|垃圾|[很太挺真超还也都].",
    re.IGNORECASE,
)

_SEGMENTER = Segmenter()
_WORD = re.compile(r"[^\W\d_]{2,}")
_DETERMINER = re.compile(
    r"^(?:(?:the|an?|this|that|these|those|my|our|your|their|its) |[这那][个款家种台次些]|这(?![样么里边])|"
    r"[你我他]们的?)+",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"it|they|them|this|that|these|those|you|he|she|one|thing|everything|[它他她你][们]?|这|那|")
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ings?|ed|es?)$|(?<=[a-z]{2})(?<![sui])s$")
_AFFIX = re.compile(r"^(?:un|im)(?=[a-z]{6})|(?<=[a-z]{3})e$|(?<=([bdgmnpt]))\1y?$")
_STEM_LENGTH = 6
_MIN_BLAMED, _MIN_BLAME = 5, 0.95  # opinions on a term, and their negative share, for it to be only ever blamed
_MIN_POINTED = 3
_MIN_BRAND = 20  # opinions on a name of the product
_PRIOR_OPINIONS = 3  # with a subject, so that one outburst condemns no term


def content_words(phrase: str) -> Iterator[str]:
    words = (phrase[start:end] for start, end in _SEGMENTER.spans(phrase))
    return (word for word in words if _WORD.fullmatch(word) and not FUNCTION_WORD.fullmatch(word))


def bare(term: str) -> str:
    """Without "the", 这个 and the like."""
    return _DETERMINER.sub("", term)


@lru_cache(maxsize=2**16)
def term_key(term: str) -> str:
    """Equal for "The batteries" and "battery", or "charges" and "charged". A pronoun's is blank."""
    key = bare(fold(term).lower().strip())
    return "" if _PRONOUN.fullmatch(key) else _ENDING.sub("", re.sub(r"(?<=[a-z]{2})ie[sd]$", "y", key))


def word_key(word: str) -> str:
    """Looser than `term_key`: equal for "connection" and "connects", or "unbalanced" and "balance"."""
    key = term_key(word)
    return _AFFIX.sub("", key)[:_STEM_LENGTH] if key.isascii() else key


def find_products(opinions: Opinions) -> tuple[set[str], Opinions]:
    """The keys of the terms that stand for the whole product, and the opinions with what that says of their subjects.

    Such terms give themselves away in venting: "great app", 垃圾空调. The model can't tell them from a part that it has
    never heard of. The export can: where the product is also praised, a term that is only ever blamed is a subject.
    """
    keys = np.fromiter(map(term_key, opinions.term), object)
    counts, blame = Counter(keys), Counter(keys[opinions.side < 0])
    venting = Counter(keys[opinions.subject < MIN_SUBJECT])
    vague = {key for key, count in venting.items() if key and count >= MIN_VENTING * (counts[key] + _PRIOR_OPINIONS)}
    blamed = {key for key in vague if blame[key] >= max(_MIN_BLAMED, _MIN_BLAME * counts[key])}
    praised = sum(counts[key] - blame[key] for key in vague)
    products = vague - blamed if 2 * praised >= sum(blame[key] for key in vague - blamed) + _MIN_BLAMED else vague
    # The commonest term is the product too, if it is also the one that people point at: "this heater", 这款空调.
    del counts[""]
    pointed = Counter(key for key, term in zip(keys, opinions.term, strict=True) if key and POINTER.match(term))
    commonest, most_pointed = max(counts.values(), default=0), max([_MIN_POINTED, *pointed.values()])
    products |= {key for key, count in pointed.items() if (counts[key], count) == (commonest, most_pointed)}
    # So are its kinds and makes: "horror game", 格力空调.
    if head := max(sorted(products), key=counts.__getitem__, default=""):
        products |= {key for key in counts if key.endswith(f" {head}" if head.isascii() else head)}
    # People also write a brand in two words, and the model may then take half of it for a term.
    brands = [key for key in products if key.isascii() and key.isalpha() and counts[key] >= _MIN_BRAND]
    halves = {half for key in brands for cut in range(4, len(key) - 2) for half in (key[:cut], key[cut:])}
    products |= {
        key
        for key in counts
        if (len(key) > 3 and {key, key.removesuffix("e")} & halves) or key.replace(" ", "") in brands
    }
    # "I hate the ads" has a subject, if other opinions on ads have one.
    parts = ({key for key in counts if key and counts[key] - venting[key] > 1} | vague) - products
    named = np.fromiter((key in parts for key in keys), bool)
    return products, replace(opinions, subject=np.where(named, np.float32(1), opinions.subject))
