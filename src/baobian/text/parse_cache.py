"""Parses of training texts, kept on disk so that a second run or seed parses nothing."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from baobian.text.parser import Parse, Parser

log = logging.getLogger(__name__)

_FORMAT = 1  # raise it when `Parse`, or how one is read from spaCy, changes
_SAVE_EVERY = 500  # texts; a stopped run loses no more than these


class CachedParser:
    """One SQLite file a pipeline, which several runs may share. It holds each text's hash and parse, not the text."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._known: dict[str, bytes] = {}  # packed, at a tenth of the size of the lists
        caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
        self._file = caches / "baobian" / f"parses-{_FORMAT}-{parser.fingerprint()}.sqlite"
        self._on_disk = True

    def parse(self, texts: Sequence[str]) -> Iterator[Parse]:
        if self._on_disk:
            try:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                with closing(sqlite3.connect(self._file, timeout=60)) as database:
                    self._fill_from(database, texts)
            except (OSError, sqlite3.Error) as error:
                self._on_disk = False
                log.warning("Parses won't be kept for later runs, since %s can't be used (%s).", self._file, error)
        self._parse_new(self._unknown(texts))
        return (msgspec.msgpack.decode(self._known[text], type=Parse) for text in texts)

    def _fill_from(self, database: sqlite3.Connection, texts: Sequence[str]) -> None:
        database.execute("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, parse BLOB NOT NULL)")
        for text in self._unknown(texts):
            if row := database.execute("SELECT parse FROM parses WHERE key = ?", [_key(text)]).fetchone():
                self._known[text] = row[0]
        if new := self._unknown(texts):
            log.info("Parsing %s texts with %s; later runs will reuse this.", f"{len(new):,}", self._parser.pipeline)
        for start in range(0, len(new), _SAVE_EVERY):
            part = new[start : start + _SAVE_EVERY]
            self._parse_new(part)
            with database:
                rows = [(_key(text), self._known[text]) for text in part]
                database.executemany("INSERT OR IGNORE INTO parses VALUES (?, ?)", rows)

    def _unknown(self, texts: Sequence[str]) -> list[str]:
        return [text for text in dict.fromkeys(texts) if text not in self._known]

    def _parse_new(self, texts: Sequence[str]) -> None:
        self._known.update(zip(texts, map(msgspec.msgpack.encode, self._parser.parse(texts)), strict=True))


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
