"""Which aspects to look for, when the user has not said."""

import logging
import os
import random
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from baobian.aspects.lexicon import prepare
from baobian.aspects.sets import DOMAINS, GENERAL, AspectSet, load_set
from baobian.errors import Parameter
from baobian.formatting import listed
from baobian.text.intake import reason_to_skip

log = logging.getLogger(__name__)

_SAMPLE_TEXTS = 500
_SAMPLE_LENGTH = 600  # characters of each
_BYTES_A_TERM = 150  # about 30 words in either language; terms any sparser are strays
_MIN_SHARE = 0.1  # of the texts, for a set to be used


def choose_aspects(texts: Iterable[str], named: str | os.PathLike[str] | None = None) -> AspectSet:
    """The named set as it is; or the built-in sets that fit the texts."""
    if named is not None:
        return load_set(named)
    aspect_set = AspectSet.merge(map(load_set, _fitting_sets(_sample(texts))))
    log.info("Aspects from the built-in %s. %s chooses others.", listed(aspect_set.sources), Parameter("aspect_set"))
    return aspect_set


def for_one_text(prepared: str) -> AspectSet:
    """Every built-in set. Where they read a word differently, the one that fits the text best decides."""
    return _led_by(max(DOMAINS, key=lambda domain: _fit(domain, prepared[:_SAMPLE_LENGTH])))


@cache
def _led_by(domain: str) -> AspectSet:
    return AspectSet.merge(map(load_set, dict.fromkeys([domain, *DOMAINS])))


def _fit(name: str, text: str) -> int:
    return len(load_set(name).lexicon.find(text))


def _fitting_sets(texts: Sequence[str]) -> list[str]:
    """Add the set that explains most, for as long as it suits enough texts better than those already chosen."""
    fits = {domain: np.array([_fit(domain, text) for text in texts]) for domain in DOMAINS}
    best = np.array([_fit(GENERAL, text) for text in texts])
    lengths = np.array([len(text.encode()) for text in texts])
    chosen: list[str] = []
    while fits:
        gains = {domain: (fit - best).clip(0) for domain, fit in fits.items()}
        domain = max(gains, key=lambda domain: gains[domain].sum())
        fit = fits.pop(domain)
        suited = gains[domain] * _BYTES_A_TERM >= lengths
        fewest = 2 if chosen else 1  # in a small file, one stray word is no reason for a further set
        if suited.sum() >= max(fewest, _MIN_SHARE * len(texts)):
            chosen.append(domain)
            best = np.maximum(best, fit)
    return chosen or [GENERAL]


def _sample(texts: Iterable[str]) -> list[str]:
    """Drawn evenly from the whole file, which may be sorted by product, and the same on every run."""
    draw = random.Random(0)
    sample: list[str] = []
    for seen, text in enumerate(texts):
        if seen < _SAMPLE_TEXTS:
            sample.append(text[:_SAMPLE_LENGTH])
        elif (index := draw.randrange(seen + 1)) < _SAMPLE_TEXTS:
            sample[index] = text[:_SAMPLE_LENGTH]
    return [prepared for text in dict.fromkeys(sample) if not reason_to_skip(text) and (prepared := prepare(text))]
