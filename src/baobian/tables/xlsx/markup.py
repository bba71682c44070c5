"""Find elements in XML by their byte offsets, and splice in changes.

A parser would write the whole part again. That renames the namespace prefixes on which Excel's `mc:Ignorable` relies,
and takes many times the part's size in memory.
"""

import html
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, Self
from xml.sax.saxutils import escape

_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d+)")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Edit(NamedTuple):
    """Bytes to put in place of those from `start` to `end`."""

    start: int
    end: int
    content: bytes


class Element(NamedTuple):
    """An element of `xml`. It lies from `start` to `end`, and its content from `inner_start` to `inner_end`."""

    xml: bytes
    prefix: str
    name: str
    attributes: bytes
    start: int
    inner_start: int
    inner_end: int
    end: int

    @property
    def markup(self) -> bytes:
        return self.xml[self.start : self.end]

    @property
    def content(self) -> bytes:
        return self.xml[self.inner_start : self.inner_end]

    def get(self, name: str) -> str:
        """An attribute's value under any prefix, or "" if it has none."""
        wanted = name.encode()
        for key, double_quoted, single_quoted in _ATTRIBUTE.findall(self.attributes):
            if key.rpartition(b":")[2] == wanted:
                return html.unescape((double_quoted or single_quoted).decode(errors="replace"))
        return ""

    def find_all(self, name: str) -> Iterator["Element"]:
        return find_all(self.xml, name, self.inner_start, self.inner_end)

    def changed(self, content: bytes | None = None, /, **attributes: object) -> bytes:
        """This element with other content or attributes. An attribute given as None is removed."""
        kept = (found[0] for found in _ATTRIBUTE.finditer(self.attributes) if found[1].decode() not in attributes)
        name = (self.prefix + self.name).encode()
        content = self.content if content is None else content
        return b"<%b%b%b>%b</%b>" % (name, _spell(attributes), b"".join(kept), content, name)

    def replace(self, markup: bytes) -> Edit:
        return Edit(self.start, self.end, markup)

    def new(self, name: str, content: bytes = b"", /, **attributes: object) -> bytes:
        """Another element of this one's namespace."""
        tag = (self.prefix + name).encode()
        return b"<%b%b>%b</%b>" % (tag, _spell(attributes), content, tag)


class Area(NamedTuple):
    """A range of cells, counted from 1. As text it is `A1:C9`."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not (corners := _REFERENCE.findall(text)):
            return None
        (left, top), (right, bottom) = corners[0], corners[-1]
        return cls(column_number(left), int(top), column_number(right), int(bottom))

    def __str__(self) -> str:
        return f"{column_letters(self.left)}{self.top}:{column_letters(self.right)}{self.bottom}"


def find_all(xml: bytes, name: str, start: int = 0, end: int | None = None) -> Iterator[Element]:
    """The elements of this name, under any prefix. It must be a name that does not nest."""
    opening = None
    for tag in _tags(name).finditer(xml, start, len(xml) if end is None else end):
        closes, prefix, attributes = tag.groups()
        if attributes is None:  # a comment or CDATA
            continue
        if closes and opening:
            yield Element(xml, opening[2].decode(), name, opening[3], *opening.span(), *tag.span())
            opening = None
        elif attributes.endswith(b"/"):
            yield Element(xml, prefix.decode(), name, attributes[:-1], *tag.span(), tag.end(), tag.end())
        elif not closes:
            opening = tag


def splice(xml: bytes, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> bytes:
    """The bytes from `start` to `end`, after edits that lie between those and do not overlap."""
    pieces: list[bytes] = []
    for edit in sorted(edits):
        pieces += xml[start : edit.start], edit.content
        start = edit.end
    return b"".join([*pieces, xml[start:end]])


def storable(text: str) -> str:
    """Text with Excel's own escape for the characters that XML forbids."""
    return _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", _SURROGATE.sub("\ufffd", text))


def escaped(text: str) -> bytes:
    """In ASCII, which suits whatever encoding the part declares."""
    return escape(text, {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}).encode(
        "ascii", "xmlcharrefreplace"
    )


@cache
def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(reversed(letters.upper())))


@cache
def column_letters(number: int) -> str:
    rest, last = divmod(number - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + last)


@cache
def _tags(name: str) -> re.Pattern[bytes]:
    tag = rf"""(/?)((?:[\w.-]+:)?){name}(?=[\s/>])((?:[^>"']++|"[^"]*+"|'[^']*+')*+)>"""
    return re.compile(rf"<(?:!--.*?-->|!\[CDATA\[.*?\]\]>|{tag})".encode(), re.DOTALL)


def _spell(attributes: dict[str, object]) -> bytes:
    pairs = ((key.encode(), escaped(str(value))) for key, value in attributes.items() if value is not None)
    return b"".join(b' %b="%b"' % pair for pair in pairs)
