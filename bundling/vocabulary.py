"""Cut the encoder's 250,000 pieces, for a hundred languages, down to what Chinese and English need."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from baobian.text.scripts import HAN
from baobian.text.subwords import FILE, SubwordTokeniser

_MARKS = 4  # start, padding, end and unknown come first
_WORD_START = "▁"
_MIN_USES = 3
_CHINESE = re.compile(f"[{HAN}]+")
_SPELLING = re.compile(r"[!-\u017f\u2000-\u303f\U0001f000-\U0001faff]")  # Latin letters, punctuation and pictures
_EMOJI = [*range(0x2600, 0x27C0), *range(0x1F300, 0x1F650), *range(0x1F680, 0x1F700), *range(0x1F900, 0x1FB00)]
_RARE = -20.0  # the log probability of an added piece


def prune(tokeniser: SubwordTokeniser, normalised: Sequence[str]) -> tuple[SubwordTokeniser, list[list[int]]]:
    """Keep the pieces that the texts use, all Chinese ones, and the single characters that spell any other word.

    Also returns, for each piece, the original ids whose vectors it starts as the mean of. An added emoji has those
    of its Unicode name. An added Chinese character, most often Cantonese or slang, has none.
    """
    definition = json.loads(tokeniser.files()[FILE])
    pieces = definition["model"]["vocab"]
    uses = np.bincount(np.concatenate(tokeniser.encode(normalised))[:, 0], minlength=len(pieces))
    kept = [
        number
        for number, (piece, _) in enumerate(pieces)
        if number < _MARKS or uses[number] >= _MIN_USES or _is_basic(piece.removeprefix(_WORD_START), tokeniser)
    ]
    known = {piece for piece, _ in pieces}
    added = {
        emoji: tokeniser.encode([name])[0][:, 0].tolist()
        for emoji in map(chr, _EMOJI)
        if emoji not in known and (name := unicodedata.name(emoji, ""))
    }
    seen = Counter("".join(_CHINESE.findall("".join(normalised))))
    added |= {character: [] for character in sorted(seen.keys() - known) if seen[character] >= _MIN_USES}
    definition["model"]["vocab"] = [pieces[number] for number in kept] + [[piece, _RARE] for piece in added]
    definition["added_tokens"] = definition["added_tokens"][:_MARKS]
    origins = [[number] for number in kept] + list(added.values())
    return SubwordTokeniser(tokeniser.settings, json.dumps(definition)), origins


def pruned_table(table: Tensor, origins: list[list[int]]) -> Tensor:
    length, centre, spread = table.norm(dim=1).median(), table.mean(dim=0), table.std(dim=0)

    def vector(ids: list[int]) -> Tensor:
        if not ids:  # the layers can learn what it means, once they can tell it from the others
            return centre + spread * torch.randn(table.size(1))
        return table[ids[0]] if len(ids) == 1 else length * normalize(table[ids].mean(dim=0), dim=0)

    return torch.stack(list(map(vector, origins)))


def _is_basic(piece: str, tokeniser: SubwordTokeniser) -> bool:
    # Capitals and Traditional characters are folded away before the tokeniser could meet them.
    return bool(_CHINESE.fullmatch(piece) or _SPELLING.fullmatch(piece)) and tokeniser.normalise(piece).lower() == piece
