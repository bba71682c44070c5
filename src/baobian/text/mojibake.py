"""Text that was decoded in the wrong encoding before it reached us."""

import re

# UTF-8 read as Latin-1 or Windows-1252: a lead byte, then a continuation byte. Nothing is lost, so it can be repaired.
_CONTINUATION = "\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"
REPAIRABLE = re.compile(f"[\xc2-\xf4][{_CONTINUATION}][\xc2-\xf4{_CONTINUATION}]*")

# Replacement characters, the same read again as GBK, and a two-byte encoding read as Latin-1.
_UNREADABLE = re.compile(r"[\ufffd\ud800-\udfff]+|锟斤拷|[\xa1-\xff]{4,}")
_SUSPECT = re.compile(r"[\ufffd\ud800-\udfff锟\xa1-\xff]")  # one class is found far sooner than a choice of three
_MIN_LATIN1_VARIETY = 4  # "¡¡¡¡" and "····" are typed on purpose
# UTF-8 read as GBK loses bytes. Encoded back, it shows UTF-8's three-byte sequences.
_UTF8_CHINESE = re.compile(rb"(?:[\xe3-\xe9\xef][\x80-\xbf]{2}){4}")
_OPENING_CHARACTERS = 16


def repair(run: str) -> str:
    """The text that a match of `REPAIRABLE` stood for, or the match itself if it is sound, as in "café…"."""
    from ftfy import fix_encoding  # a tenth of a second, which sound text never needs

    return fix_encoding(run)


def is_garbled(text: str) -> bool:
    """Whether most of a text is beyond repair."""
    if text.isascii():
        return False
    if _UTF8_CHINESE.match(text[:_OPENING_CHARACTERS].encode("gb18030", "ignore")):
        return True
    if not (_SUSPECT.search(text) and _UNREADABLE.search(text)):
        return False
    repaired = REPAIRABLE.sub(lambda match: repair(match[0]), text)
    runs = _UNREADABLE.findall(repaired)
    lost = sum(len(run) for run in runs if run[0] > "\xff" or len(set(run)) >= _MIN_LATIN1_VARIETY)
    return 2 * lost > len("".join(repaired.split()))
