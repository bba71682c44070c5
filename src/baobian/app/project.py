"""A project on disk: a folder with one SQLite database, and the files that were uploaded."""

import secrets
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from baobian.app.edits import Edit, LoggedEdit
from baobian.app.files import Choices, File
from baobian.errors import BaobianError
from baobian.model.folder import load_model, read_file, write_folder
from baobian.reporting import storage
from baobian.reporting.annotated import Annotated
from baobian.reporting.columnar import value_key

FORMAT = 1
DATABASE = "project.sqlite"

_MODEL = "model"
_decode_edit = msgspec.json.Decoder(Edit).decode
_FILES_CHANGED = "The project's files were changed meanwhile.\nTry again."
_SCHEMA = f"""
BEGIN;
CREATE TABLE project (name TEXT NOT NULL, model TEXT NOT NULL, changed TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    stored_as TEXT NOT NULL,
    choices TEXT NOT NULL,
    added INTEGER,
    repeated INTEGER
);
CREATE TABLE reviews (version INTEGER PRIMARY KEY, annotated BLOB NOT NULL, searchable BLOB NOT NULL);
CREATE TABLE edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    subject TEXT NOT NULL,
    edit TEXT NOT NULL,
    time TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX edits_by_subject ON edits (subject);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Conflict(BaobianError):
    """Another tab changed the same thing first."""


class About(NamedTuple):
    name: str
    model: str
    changed: str


class Stored(NamedTuple):
    """The rows as the model left them, with each text folded for search. `version` counts their changes."""

    version: int
    rows: Annotated
    searchable: list[str]


@dataclass(frozen=True)
class Project:
    """Holds no state, so threads and processes can share a project. A method that returns has reached the disk."""

    folder: Path

    @classmethod
    def create(cls, folder: Path, name: str, model: str) -> Self:
        folder.mkdir(mode=0o700)
        (folder / "files").mkdir()
        with closing(sqlite3.connect(folder / DATABASE)) as database, database:
            database.executescript(_SCHEMA)
            database.execute("INSERT INTO project VALUES (?, ?, ?)", (name, model, _now()))
        return cls(folder)

    @property
    def id(self) -> str:
        return self.folder.name

    def about(self) -> About:
        with self._open() as database:
            return About(*database.execute("SELECT name, model, changed FROM project").fetchone())

    def model(self) -> str | Path:
        """What scores its files: its own copy of the model if it has one, else the bundled model's name."""
        return self.folder / _MODEL if (self.folder / _MODEL).is_dir() else self.about().model

    def keep_model(self) -> None:
        """Copy the model in, since a probe is of no use on the weights of a later release."""
        with self._change():
            if isinstance(name := self.model(), str):
                files, manifest = load_model(name)
                write_folder(self.folder / _MODEL, manifest, {it: read_file(files, it) for it in manifest.checksums})

    def rename(self, name: str) -> None:
        with self._change() as database:
            database.execute("UPDATE project SET name = ?", (name,))

    def files(self) -> list[File]:
        with self._open() as database:
            records = database.execute("SELECT * FROM files ORDER BY id").fetchall()
        return [
            File(id, name, self.folder / "files" / Path(stored).name, msgspec.json.decode(choices, type=Choices), *rest)
            for id, name, stored, choices, *rest in records
        ]

    def add_file(self, upload: Path, name: str, choices: Choices) -> None:
        """Move an upload in. Its name is only ever shown, and gets a number if another file has it."""
        stored_as = secrets.token_hex(8) + "".join(upload.suffixes)
        with self._change() as database:
            taken = {value_key(name) for (name,) in database.execute("SELECT name FROM files")}
            names = (name if number == 1 else f"{name} ({number})" for number in range(1, len(taken) + 2))
            record = next(name for name in names if value_key(name) not in taken), stored_as, _json(choices)
            database.execute("INSERT INTO files (name, stored_as, choices) VALUES (?, ?, ?)", record)
            shutil.move(upload, self.folder / "files" / stored_as)

    def choose(self, file: File, choices: Choices) -> None:
        with self._change() as database:
            database.execute("UPDATE files SET choices = ? WHERE id = ? AND added IS NULL", (_json(choices), file.id))

    def remove_file(self, file: File) -> None:
        """Only one that is still waiting to be scored."""
        with self._change() as database:
            removed = database.execute("DELETE FROM files WHERE id = ? AND added IS NULL", (file.id,)).rowcount
        if removed:
            file.path.unlink(missing_ok=True)

    def version(self) -> int:
        with self._open() as database:
            return _version(database)

    def load(self) -> Stored | None:
        with self._open() as database:
            record = database.execute("SELECT * FROM reviews").fetchone()
        return record and Stored(record[0], storage.loads(record[1]), msgspec.msgpack.decode(record[2]))

    def save(self, stored: Stored, scored: Sequence[File]) -> None:
        """Replace the rows of the version before, and record the files that they gained, in one transaction."""
        with self._change() as database:
            _replace_rows(database, stored)
            marked = database.executemany(
                "UPDATE files SET choices = ?, added = ?, repeated = ? WHERE id = ? AND added IS NULL",
                [(_json(file.choices), file.added, file.repeated, file.id) for file in scored],
            )
            if marked.rowcount != len(scored):
                raise Conflict(_FILES_CHANGED)

    def take_out(self, file: File, stored: Stored, edits: Sequence[int]) -> None:
        """Forget a scored file and the edits of those ids. `stored` holds the rows that are left."""
        with self._change() as database:
            _replace_rows(database, stored)
            database.execute("DELETE FROM files WHERE id = ?", (file.id,))
            database.executemany("DELETE FROM edits WHERE id = ?", zip(edits))
        file.path.unlink(missing_ok=True)

    def rewrite(self, stored: Stored, renewed: Callable[[Edit], Edit | None]) -> None:
        """Replace the rows, and each edit with the one that says the same of the new rows, if there is one."""
        with self._change() as database:
            _replace_rows(database, stored)
            for id, logged in database.execute("SELECT id, edit FROM edits").fetchall():
                if edit := renewed(_decode_edit(logged)):
                    database.execute(
                        "UPDATE edits SET subject = ?, edit = ? WHERE id = ?", (edit.subject, _json(edit), id)
                    )
                else:
                    database.execute("DELETE FROM edits WHERE id = ?", (id,))

    def log(self) -> list[LoggedEdit]:
        with self._open() as database:
            records = database.execute("SELECT id, edit, time, undone FROM edits ORDER BY id").fetchall()
        return [LoggedEdit(id, _decode_edit(edit), time, bool(undone)) for id, edit, time, undone in records]

    def append(self, edit: Edit, after: int) -> int:
        """Log an edit, and return its id. `after` is the last edit of its subject that the user saw, or 0."""
        with self._change() as database:
            query = "SELECT coalesce(max(id), 0) FROM edits WHERE subject = ? AND NOT undone"
            if database.execute(query, (edit.subject,)).fetchone()[0] != after:
                raise Conflict("That was changed in another tab.\nLook at it again.")
            record = edit.subject, _json(edit), _now()
            return database.execute("INSERT INTO edits (subject, edit, time) VALUES (?, ?, ?)", record).lastrowid or 0

    def set_undone(self, id: int, undone: bool) -> None:
        with self._change() as database:
            database.execute("UPDATE edits SET undone = ? WHERE id = ?", (undone, id))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        address = (self.folder / DATABASE).absolute().as_uri() + "?mode=rw"  # a deleted project is not made anew
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=30)) as database:
                if (format := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                    raise BaobianError(
                        f"The project has format {format}, and this baobian reads up to format {FORMAT}.\n"
                        "Upgrade baobian to open it."
                    )
                yield database
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise BaobianError(
                f"Cannot use the project in {self.folder}: {error}.\n"
                "Check that its disk has room, or restore the folder from a backup."
            ) from error

    @contextmanager
    def _change(self) -> Iterator[sqlite3.Connection]:
        with self._open() as database, database:
            # This write comes first, and takes the lock, so that what the caller reads next cannot go stale.
            database.execute("UPDATE project SET changed = ?", (_now(),))
            yield database


def _replace_rows(database: sqlite3.Connection, stored: Stored) -> None:
    if _version(database) != stored.version - 1:
        raise Conflict(_FILES_CHANGED)
    record = stored.version, storage.dumps(stored.rows), msgspec.msgpack.encode(stored.searchable)
    database.execute("DELETE FROM reviews")
    database.execute("INSERT INTO reviews VALUES (?, ?, ?)", record)


def _version(database: sqlite3.Connection) -> int:
    version: int = database.execute("SELECT coalesce(max(version), 0) FROM reviews").fetchone()[0]
    return version


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
