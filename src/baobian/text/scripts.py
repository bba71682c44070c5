"""Which writing systems a text uses, and whether it is in a language that the models were not made for."""

import re

# Ranges for use inside a regular expression's character class.
HAN = r"\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
PICTURES = r"\u2190-\u2bff\U0001f000-\U0001faff"
_LATIN = r"A-Za-z\u00aa-\u02ff\u1e00-\u1eff"

_LETTER = re.compile(r"[^\W\d_]")
# Runs only: a lone の or Д is decoration in a Chinese post.
_FOREIGN_RUN = re.compile(rf"(?:[^\W\d_{HAN}{_LATIN}][\u0900-\u0e7f]*){{2,}}")
_FOREIGN_SHARE = 0.25

_CHINESE = re.compile(rf"[{HAN}]")
_LATIN_WORD = re.compile(rf"[{_LATIN}]{{2,}}")
# Common words that are neither English nor pinyin: French, Spanish and Portuguese, Italian, German and Dutch, Malay.
_FOREIGN_WORD = re.compile(
    r"""\b(?:
      est|très|pas|une|les|des|et|je|pour|mais|avec|qui|du|trop|bien|produit|mauvais|livraison
    | el|los|las|es|muy|una|pero|para|por|del|bueno|buena|producto|não|muito|uma|bom|ótimo|produto
    | il|molto|che|della|sono|questo|ottimo|buono|prodotto
    | der|das|und|ist|nicht|sehr|ein|eine|ich|mit|für|aber|schlecht|het|een|niet|zeer|goed
    | tidak|sangat|bagus|barang|saya|sesuai
    )\b""",
    re.VERBOSE,
)
_ENGLISH_WORD = re.compile(r"\b(?:the|and|is|was|it|to|of|in|at|for|with|this|not|but|very|you|my)\b")
_FOREIGN_WORD_SHARE = 0.15


def is_unsupported_language(text: str) -> bool:
    """Whether much of a normalised text is plainly neither Chinese nor English."""
    return (not text.isascii() and _in_another_script(text)) or _in_another_latin_language(text.lower())


def _in_another_latin_language(text: str) -> bool:
    foreign = _FOREIGN_WORD.findall(text)
    # One such word is a name or a dish: Las Vegas, salade du jour.
    if len(set(foreign)) < 2 or 2 * len(_ENGLISH_WORD.findall(text)) > len(foreign):
        return False
    return len(foreign) >= _FOREIGN_WORD_SHARE * (len(_LATIN_WORD.findall(text)) + len(_CHINESE.findall(text)))


def _in_another_script(text: str) -> bool:
    foreign = sum(map(len, _FOREIGN_RUN.findall(text)))
    return foreign > 0 and foreign >= _FOREIGN_SHARE * len(_LETTER.findall(text))
