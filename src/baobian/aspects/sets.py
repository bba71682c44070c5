"""Aspect sets, built in or a user's own, and the TOML files that hold them."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Self

import msgspec

from baobian.aspects.lexicon import Lexicon, Role, Term, fault_in, lowered
from baobian.errors import BaobianError
from baobian.formatting import quoted
from baobian.text.normalise import fold

GENERAL = "general"
DOMAINS = ("shops", "food", "hotels", "electronics", "apps")
BUILT_IN = (*DOMAINS, GENERAL)

_FOLDER = Path(__file__).parents[1] / "aspect_sets"
_COMMA = re.compile(r"[,，、;；\n]")
_PATTERN = re.compile(r"\(|\.{3}")
_EXAMPLE = 'Write [aspects], and under it a line for each, such as: fit = ["size", "too tight", "尺码"]'

_Terms = list[str] | str


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    en: str = ""
    zh: str = ""
    words: _Terms = ""
    implied: _Terms = ""
    broad: _Terms = ""


class _File(msgspec.Struct, forbid_unknown_fields=True):
    aspects: dict[str, object] = {}
    extends: _Terms = ""
    signs: _Terms = ""
    ignore: _Terms = ""


@dataclass(frozen=True, eq=False)
class AspectSet:
    """Aspects and the terms that bring them up.

    Attributes:
        names: For each key, its display name in the languages that it has one in.
        sources: The built-in sets or the file that it was made from.
    """

    names: dict[str, dict[str, str]]
    terms: tuple[Term, ...]
    sources: tuple[str, ...] = ()

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(self.names)

    def name(self, key: str, language: str) -> str:
        """What to call an aspect in "en" or "zh"."""
        return self.names[key].get(language, key)

    def examples(self, key: str, limit: int) -> list[str]:
        """An aspect's names, and in each language up to `limit` terms that name it and as many that imply it."""
        plain = [term for term in self.terms if term.aspect == key and not _PATTERN.search(term.text)]
        groups = (
            [term.text for term in plain if term.role is role and term.text.isascii() == english][:limit]
            for role in (Role.SUBJECT, Role.IMPLIED)
            for english in (True, False)
        )
        names = self.names[key].values() or [key.replace("_", " ")]
        return list(dict.fromkeys(map(lowered, chain(names, *groups))))

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.terms)

    @classmethod
    def merge(cls, sets: Iterable[Self]) -> Self:
        """All their aspects. Where they differ on a term or a name, the first decides."""
        sets = list(sets)
        names: dict[str, dict[str, str]] = {}
        for each in sets:
            for key, own in each.names.items():
                names[key] = own | names.get(key, {})
        return cls(
            names,
            tuple(dict.fromkeys(term for each in sets for term in each.terms)),
            tuple(source for each in sets for source in each.sources),
        )


def load_set(name: str | os.PathLike[str]) -> AspectSet:
    """A built-in set, or a TOML file."""
    if name in BUILT_IN:
        return _built_in(name)
    try:
        return _parse(Path(name).read_text(encoding="utf-8-sig"), os.fspath(name))
    except OSError as error:
        raise BaobianError(
            f"Cannot read the aspect set {name}: {error.strerror}.\nName a TOML file, or one of: {', '.join(BUILT_IN)}."
        ) from error
    except UnicodeDecodeError as error:
        raise BaobianError(f"The aspect set {name} is not UTF-8.\nSave it as UTF-8.") from error


@cache
def _built_in(name: str) -> AspectSet:
    return _parse((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"), name)


@lru_cache(maxsize=16)  # by content, so that a file may be edited between two calls
def _parse(content: str, source: str) -> AspectSet:
    try:
        file = msgspec.convert(tomllib.loads(content), _File)
    except tomllib.TOMLDecodeError as error:
        raise BaobianError(
            f"The aspect set {source} is not TOML: {error}.\n"
            'Use plain quotes and commas, and quote a name that is Chinese or has spaces: "安装" = ["安装", "师傅"]'
        ) from error
    except msgspec.ValidationError as error:
        raise _wrong(source, str(error).replace("$.", "")) from error
    if not file.aspects and not file.extends:
        raise _wrong(source, "it has no aspects")

    names = {}
    terms = [*_terms(source, file.signs, Role.SIGN), *_terms(source, file.ignore, Role.IGNORED)]
    bases = [_base(source, name) for name in _listed(file.extends)]
    for key, value in file.aspects.items():
        entry = _entry(source, key, value)
        names[key] = {language: name for language, name in [("en", entry.en), ("zh", entry.zh)] if name}
        roles = (Role.SUBJECT, Role.IMPLIED, Role.BROAD)
        own = [term for role in roles for term in _terms(source, getattr(entry, role.value), role, key)]
        if not own and not any(key in base.names for base in bases):
            raise _wrong(source, f"{quoted(key)} has no words")
        terms += own
    _check_unshared(source, terms)
    return replace(AspectSet.merge([AspectSet(names, tuple(terms)), *bases]), sources=(source,))


def _base(source: str, name: str) -> AspectSet:
    """A built-in set, or with `shops.delivery`, one aspect of it."""
    set_name, _, key = name.partition(".")
    if set_name not in BUILT_IN:
        raise _wrong(source, f"it extends {quoted(name)}", f"Extend one of: {', '.join(BUILT_IN)}.")
    base = _built_in(set_name)
    if not key:
        return base
    if key not in base.names:
        raise _wrong(source, f"it extends {quoted(name)}", f"The aspects of {set_name} are: {', '.join(base.keys)}.")
    terms = tuple(term for term in base.terms if term.aspect == key or term.role is Role.IGNORED)
    return AspectSet({key: base.names[key]}, terms)


def _entry(source: str, key: str, value: object) -> _Entry:
    if not key.strip():
        raise _wrong(source, "an aspect has no name")
    if key in _File.__struct_fields__:
        raise _wrong(source, f"`{key}` stands among the aspects", "Move it above [aspects].")
    try:
        return msgspec.convert(value if isinstance(value, dict) else {"words": value}, _Entry)
    except msgspec.ValidationError as error:
        cure = f"Give it a list of quoted words, or a table with any of: {', '.join(_Entry.__struct_fields__)}."
        raise _wrong(source, f"in {quoted(key)}, {str(error).replace('$.', '')}", cure) from error


def _listed(terms: _Terms) -> list[str]:
    text = terms if isinstance(terms, str) else ",".join(terms)
    return [term.strip() for term in _COMMA.split(text) if term.strip()]


def _terms(source: str, terms: _Terms, role: Role, aspect: str = "") -> Iterator[Term]:
    for text in _listed(terms):
        if fault := fault_in(text):
            raise _wrong(source, f"{quoted(text)} {fault}", "Write it as one or more simpler terms.")
        yield Term(text, role, aspect)


def _check_unshared(source: str, terms: Iterable[Term]) -> None:
    owners: dict[str, str] = {}
    for text, role, aspect in terms:
        owner = aspect or role.value
        if (other := owners.setdefault(lowered(fold(text)), owner)) != owner:
            raise _wrong(source, f"{quoted(text)} is under {quoted(other)} and {quoted(owner)}", "Keep it in one.")


def _wrong(source: str, cause: str, cure: str = _EXAMPLE) -> BaobianError:
    return BaobianError(f"The aspect set {source} is wrong: {cause}.\n{cure}")
