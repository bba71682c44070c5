"""What the page's search needs in order to read a text as the model does."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import chain

from baobian.text.mojibake import REPAIRABLE
from baobian.text.normalise import ENTITY, fold

# Latin signs, punctuation and Chinese characters: whatever a query may spell in another way than the reviews do.
_TYPED = (range(0xA0, 0x300), range(0x2000, 0x2070), range(0x3400, 0xA000))
_SEPARATOR = "|"


def folds(texts: Iterable[str]) -> dict[str, str]:
    """The spellings that normalising changes, beyond NFKC and letter case, as far as they bear on these texts."""
    text = "\n".join(texts)
    alphabet = set(text)
    sequences = {found[0] for pattern in (ENTITY, REPAIRABLE) for found in pattern.finditer(text)}
    own = _changed(sorted(sequences | {character for character in alphabet if not character.isascii()}))
    alphabet |= set("".join(own.values()))
    return {typed: folded for typed, folded in _typed_folds().items() if alphabet >= set(folded)} | own


@cache
def _typed_folds() -> dict[str, str]:
    return _changed(map(chr, chain(*_TYPED)))


def _changed(spellings: Iterable[str]) -> dict[str, str]:
    # Between separators, since a space at either end would be trimmed.
    folded = {spelling: fold(_SEPARATOR + spelling + _SEPARATOR)[1:-1].lower() for spelling in spellings}
    return {old: new for old, new in folded.items() if new != unicodedata.normalize("NFKC", old).lower()}
