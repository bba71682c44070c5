"""Hide phone numbers, e-mail addresses and the like, since a report gets forwarded."""

import re
from dataclasses import dataclass

from baobian.reporting.export import Export

MASK = "•"

_DASH = "[ .\\-‐–－\u00a0\u3000]"
_EMAIL = re.compile(r"[\w.+%-]{1,64}[@＠](?:[\w-]{1,63}\.){1,5}[A-Za-z]{2,24}", re.ASCII)
_PHONE = re.compile(
    rf"""
    (?<![0-9A-Za-z０-９])(?:
      [+＋]\d(?:{_DASH}?\(?\d\)?){{7,14}}                                  # international
    | (?:(?:00)?86{_DASH}?)?[1１][3-9３-９]\d{_DASH}?\d{{4}}{_DASH}?\d{{4}}  # a Chinese mobile
    | (?:1{_DASH})?(?:\(\d{{3}}\){_DASH}?|\d{{3}}{_DASH})\d{{3}}{_DASH}\d{{4}}  # North America, and China's 400
    | [(（]?0\d{{2,4}}[)）]?{_DASH}?\d{{3,4}}{_DASH}?\d{{3,4}}               # with a trunk prefix
    )(?!\d)
    """,
    re.VERBOSE,
)
# A card, an identity number, an account or an order.
_NUMBER = re.compile(r"\d{9,}[Xx]?|(?<!\d)\d{4}(?:[ -]\d{4}){3}(?:[ -]\d{1,3})?(?!\d)")
_CUE = (
    "微信|薇信|威信|扣扣|电话|電話|手机号|手機號|(?<![a-z])(?:wechat|whatsapp|telegram|vx|wx|qq|tel|phone(?= number))"
)
# An account on a messenger, or a short phone number, is known only by the word before it.
_HANDLE = re.compile(
    rf"(?:{_CUE})(?:号码?|號碼?|群|是|为| id| number| is|[ :：]){{0,4}}"
    r"(?P<contact>(?<=[:：])[a-z][a-z0-9_-]{5,19}(?![a-z0-9 ])"
    r"|(?=[a-z_-]{0,19}\d)[a-z][a-z0-9_-]{5,19}|\d[\d -]{4,14}\d)",
    re.IGNORECASE,
)
_ANY_SIGN = re.compile(r"[@＠\d:：]")  # each pattern needs one of these, and most texts hold none


@dataclass(frozen=True, slots=True)
class Shown:
    """An export's words as a report may show them. Only what is shown gets masked, which is little of a large file."""

    export: Export
    by: str | None = None
    keep_contacts: bool = False

    def text(self, review: int) -> str:
        text: str = self.export.text[review]
        return text if self.keep_contacts else mask_contacts(text)

    def group(self, review: int) -> str:
        return "" if self.by is None else self.name(self.export.columns[self.by][review])

    def name(self, name: str) -> str:
        return name if self.keep_contacts else mask_name(name)

    def allows(self, words: str) -> bool:
        return self.keep_contacts or mask_contacts(words) == words


def mask_contacts(text: str) -> str:
    """A review with each contact detail blanked out. Its length is kept, so offsets hold."""
    if not _ANY_SIGN.search(text):
        return text
    text = _NUMBER.sub(_blank, mask_name(text))
    return _HANDLE.sub(lambda found: found[0].removesuffix(found["contact"]) + MASK * len(found["contact"]), text)


def mask_name(name: str) -> str:
    """A group's name without addresses and phone numbers. Any other long number there is a product's."""
    if "@" in name or "＠" in name:
        name = _EMAIL.sub(_blank, name)
    return _PHONE.sub(_blank, name)


def _blank(found: re.Match[str]) -> str:
    return MASK * len(found[0])
