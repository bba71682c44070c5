"""The themes file: TOML that a user edits, and applies to the next export. docs/themes.md gives its format."""

import bisect
import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baobian.errors import BaobianError
from baobian.formatting import listed, quoted
from baobian.themes.theme import LANGUAGES, Theme, Themes, merge

FORMAT = 1
MAX_BYTES = 500_000

_KEYS = ("name", "examples", "merge_into", "hidden")
_EXAMPLE = 'Begin each theme with a line such as [themes.seats], and under it write: examples = ["no leg room"]'
_HEADER = f"""\
# Edit these themes, and apply them to this export or the next.
#   To rename one, change its name. Keep its key, which is in the brackets.
#   To merge one, add:  merge_into = "another_key"
#   To hide one, add:   hidden = true
#   To add one, copy a block, and give it a new key, a name and a few examples.
format = {FORMAT}
"""


def dump_themes(themes: Themes) -> str:
    return "\n".join([_HEADER, *("".join(f"{line}\n" for line in _lines(theme)) for theme in themes)])


def load_themes(path: str | os.PathLike[str]) -> Themes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise BaobianError(f"The themes file {path} is over {MAX_BYTES:,} bytes.\nKeep a few examples for a theme.")
        return parse_themes(content.decode("utf-8-sig"), os.fspath(path))
    except OSError as error:
        raise BaobianError(f"Cannot read the themes file {path}: {error.strerror}.\nCheck its name.") from error
    except UnicodeDecodeError as error:
        raise BaobianError(f"The themes file {path} is not UTF-8.\nSave it as UTF-8.") from error


def parse_themes(content: str, name: str) -> Themes:
    """`name` is what messages call the file."""
    try:
        document = tomllib.loads(content)
    except tomllib.TOMLDecodeError as error:
        cause = str(error).replace("end of document", f"line {len(content.splitlines())}, the last")
        cure = 'Use plain quotes and commas, and quote a key that is Chinese or has spaces: [themes."安装"]'
        raise BaobianError(f"The themes file {name} is not TOML: {cause}.\n{cure}") from error
    source = _Source(name, content.split("\n"))
    if not isinstance(version := document.get("format", FORMAT), int) or version > FORMAT:
        raise source.wrong(["format"], f"this baobian reads up to format {FORMAT}", "Upgrade baobian to open it.")
    for key, value in document.items():
        if key != "format" and not (key == "themes" and isinstance(value, dict)):
            raise source.wrong([key], f"{quoted(key)} is not a theme", _EXAMPLE)
    entries = document.get("themes", {})
    themes = tuple(_theme(source, key, entry) for key, entry in entries.items())
    for key, entry in entries.items():
        if "merge_into" in entry:
            themes = _merged(source, themes, key, entry["merge_into"])
    return themes


@dataclass(frozen=True, slots=True)
class _Source:
    name: str
    lines: list[str]

    def wrong(self, keys: list[str], cause: str, cure: str) -> BaobianError:
        """tomllib keeps no positions, so the line is found as the first by which the file has those keys."""
        line = bisect.bisect_left(range(len(self.lines) + 1), True, key=lambda count: self._has(keys, count))
        return BaobianError(f"The themes file {self.name} is wrong at line {line}: {cause}.\n{cure}")

    def _has(self, keys: list[str], count: int) -> bool:
        table: Any = {}
        for end in range(count, len(self.lines) + 1):  # a value may go on for several lines
            if end and self.lines[end - 1].rstrip().endswith(",") and "#" not in self.lines[end - 1]:
                continue
            with suppress(tomllib.TOMLDecodeError):
                table = tomllib.loads("\n".join([*self.lines[:end], ""]))
                break
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        return table is not None


def _theme(source: _Source, key: str, entry: object) -> Theme:
    def wrong(field: str, cause: str, cure: str) -> BaobianError:
        return source.wrong(["themes", key, field], cause, cure)

    if not isinstance(entry, dict) or not key.strip():
        raise source.wrong(["themes", key], f"{quoted(key)} is not a theme", _EXAMPLE)
    if unknown := [field for field in entry if field not in _KEYS]:
        raise wrong(unknown[0], f"a theme has no {quoted(unknown[0])}", f"Use any of {listed(_KEYS)}.")
    name, examples, hidden = entry.get("name", key), entry.get("examples", []), entry.get("hidden", False)
    names: dict[str, Any] = name if isinstance(name, dict) else dict.fromkeys(LANGUAGES, name)
    if not names or not names.keys() <= set(LANGUAGES) or not all(map(_is_text, names.values())):
        raise wrong("name", "that is not a name", 'Write name = "Seats", or name = { en = "Seats", zh = "座位" }.')
    examples = [examples] if isinstance(examples, str) else examples
    if not isinstance(examples, list) or not all(map(_is_text, examples)):
        raise wrong("examples", "those are not phrases", 'Write them as in examples = ["no leg room", "座位太挤"].')
    if not isinstance(hidden, bool):
        raise wrong("hidden", "hidden is neither true nor false", "Write hidden = true, with no quotes.")
    return Theme(key, names, tuple(dict.fromkeys(examples or names.values())), hidden=hidden)


def _merged(source: _Source, themes: Themes, key: str, into: object) -> Themes:
    """A user may well write the other theme's name for its key."""
    keys = {name.casefold(): theme.key for theme in themes for name in (*theme.names.values(), theme.key)}
    target = next((theme.key for theme in themes if theme.key == into), keys.get(str(into).casefold()))
    where = ["themes", key, "merge_into"]
    if target is None:
        cure = f"Name one of {listed(theme.key for theme in themes)}."
        raise source.wrong(where, f"there is no theme {quoted(str(into))}", cure)
    try:
        return merge(themes, key, target)
    except BaobianError as error:
        raise source.wrong(where, f"{quoted(key)} would be merged into itself", "Remove that line.") from error


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _lines(theme: Theme) -> Iterator[str]:
    yield f"[themes.{theme.key if re.fullmatch('[A-Za-z0-9_-]+', theme.key) else _string(theme.key)}]"
    english, chinese = (_string(theme.name(language)) for language in LANGUAGES)
    yield f"name = {english}" if english == chinese else f"name = {{ en = {english}, zh = {chinese} }}"
    yield f"examples = [{', '.join(map(_string, theme.examples))}]"
    if theme.merge_into is not None:
        yield f"merge_into = {_string(theme.merge_into)}"
    if theme.hidden:
        yield "hidden = true"


def _string(text: str) -> str:
    """A JSON string is a TOML string, but for the one control character that JSON leaves bare."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
