"""The projects in a data folder, and what the app holds in memory for them."""

import re
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from baobian.analyzer import Analyzer
from baobian.app.edits import Edit, LoggedEdit, check, replay
from baobian.app.files import FILE, Choices, File, guess_choices
from baobian.app.jobs import Job, score_waiting_files
from baobian.app.project import DATABASE, Conflict, Project, Stored
from baobian.app.upgrading import up_to_date
from baobian.errors import BaobianError
from baobian.formatting import sanitize
from baobian.progress import Progress
from baobian.reporting.annotated import Annotated
from baobian.reporting.columnar import Mask, take_rows

MODEL = "balanced"
MAX_UPLOAD_BYTES = 200_000_000

_PROJECT_ID = re.compile("[0-9a-f]{12}")
_SUFFIX = re.compile(r"(\.(csv|tsv|txt|json|jsonl|ndjson|parquet|xlsx|xlsm|xlsb|xls|ods))?(\.gz)?$", re.IGNORECASE)
_MAX_NAME_LENGTH = 120


class NotFound(BaobianError):
    """There is no such project or file. Another tab may have deleted it."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A project's reviews at one moment, with the edits that are in force."""

    stored: Stored
    files: tuple[File, ...]
    edits: tuple[LoggedEdit, ...]

    @cached_property
    def rows(self) -> Annotated:
        return replay(self.stored.rows, (logged.edit for logged in self.edits))

    @cached_property
    def last_edits(self) -> dict[str, int]:
        """The id of each subject's last edit."""
        return {logged.edit.subject: logged.id for logged in self.edits}

    @cached_property
    def own(self) -> Mask:
        """The reviews that are not a rival's."""
        return ~self.rows.export.columns[FILE].is_in(file.name for file in self.files if file.choices.rival)


class Workspace:
    """Only the project that was used last stays in memory. The database says whether that copy is current."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BaobianError(f"Cannot keep projects in {folder}: {error.strerror}.\nName another folder.") from error
        self.analyzer = lru_cache(1)(Analyzer.load)
        self._jobs: dict[Project, Job] = {}
        self._held: tuple[Project, Snapshot] | None = None
        self._lock = threading.Lock()

    def projects(self) -> list[Project]:
        folders = (path.parent for path in self.folder.glob(f"*/{DATABASE}"))
        return [Project(folder) for folder in folders if _PROJECT_ID.fullmatch(folder.name)]

    def project(self, id: str) -> Project:
        if not (_PROJECT_ID.fullmatch(id) and (self.folder / id / DATABASE).is_file()):
            raise NotFound
        return Project(self.folder / id)

    @contextmanager
    def upload(self, name: str) -> Iterator[Path]:
        """Where to write a file that is arriving. Of its name, the path takes only an extension that we know."""
        suffix = _SUFFIX.search(name.strip())
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder, f"upload{suffix[0].lower() if suffix else ''}")

    def add_file(self, upload: Path, name: str, project: Project | None = None) -> Project:
        """Take an upload into a project, or a new one. What is not a table is refused, and leaves nothing behind."""
        name = clean_name(name) or upload.name
        earlier = [file.choices for file in project.files() if not file.choices.rival] if project else []
        choices = guess_choices(File(0, name, upload, Choices()), earlier)
        project = project or Project.create(self.folder / secrets.token_hex(6), without_suffix(name), MODEL)
        project.add_file(upload, name, choices)
        return project

    def copy_file(self, path: Path, project: Project | None = None) -> Project:
        with self.upload(path.name) as upload:
            try:
                shutil.copyfile(path, upload)
            except OSError as error:
                raise BaobianError(f"Cannot read {path}: {error.strerror or error}.\nCheck its name.") from error
            return self.add_file(upload, path.name, project)

    def job(self, project: Project) -> Job | None:
        """The project's last run, if it had one since the app started."""
        return self._jobs.get(project)

    def run(self, project: Project, task: Callable[[Project, Analyzer, Progress], object] = score_waiting_files) -> Job:
        """Start the task, unless the project has a job running, which is then returned."""

        def work(progress: Progress) -> None:
            task(project, self.analyzer(project.model()), progress)

        with self._lock:
            if not ((job := self.job(project)) and job.running):
                job = self._jobs[project] = Job(work)
            return job

    def snapshot(self, project: Project) -> Snapshot | None:
        """None until a file has been scored. The same object comes back for as long as nothing changes."""
        with self._lock:
            held = self._held[1] if self._held and self._held[0] == project else None
            stored = held.stored if held and held.stored.version == project.version() else project.load()
            if stored is None:
                return None
            edits = tuple(logged for logged in project.log() if not logged.undone)
            if not (held and held.stored is stored and held.edits == edits):
                held = Snapshot(stored, tuple(file for file in project.files() if not file.waiting), edits)
                self._held = project, held
            return held

    def comparable(self, project: Project) -> Snapshot:
        """A snapshot whose vectors are those of the project's model. After an upgrade, this waits for a whole run."""
        checksum = self.analyzer(project.model()).reader.checksum
        while (snapshot := self.snapshot(project)) and snapshot.stored.rows.encoder != checksum:
            job = self.run(project, up_to_date)
            job.wait()
            if job.error or job.cancelled:
                raise job.error or Conflict
        if snapshot is None:
            raise NotFound
        return snapshot

    def edit(self, project: Project, edit: Edit, after: int) -> int:
        """Log an edit, and return its id."""
        if (snapshot := self.snapshot(project)) is None:
            raise NotFound
        check(snapshot.rows, edit)
        return project.append(edit, after)

    def take_out(self, project: Project, file: File) -> None:
        """Undo the adding of a file. It must be the latest, since a later one may have counted on its rows."""
        snapshot = self.snapshot(project)
        if snapshot is None or len(snapshot.files) < 2 or snapshot.files[-1] != file:
            raise Conflict("Only the latest of several files can be taken out.")
        version, rows, texts = snapshot.stored
        rows = rows.take(~rows.export.columns[FILE].is_in([file.name]))
        origins = tuple(origin for origin in rows.export.origins if origin.file != file.name)
        export = replace(rows.export, origins=origins, duplicates=rows.export.duplicates - (file.repeated or 0))
        # The themes that it brought come last. Those that other reviews have joined stay.
        topics = tuple(replace(theme, new=False) for theme in rows.topics[: rows.mentions.found.max(initial=-1) + 1])
        rows = replace(rows, export=export, topics=topics, opinions=take_rows(rows.opinions, rows.mentions.id))
        lapsed = [logged.id for logged in project.log() if not logged.edit.fits(rows)]
        project.take_out(file, Stored(version + 1, rows, texts[: len(rows)]), lapsed)

    def delete(self, project: Project) -> None:
        if job := self._jobs.pop(project, None):
            job.cancel()
            job.wait()
        self._held = None
        try:
            shutil.rmtree(project.folder)
        except OSError as error:
            raise BaobianError(f"Cannot delete {project.folder}: {error.strerror}.\nDelete it by hand.") from error

    def close(self) -> None:
        for job in self._jobs.values():
            job.cancel()
        for job in self._jobs.values():
            job.wait()


def clean_name(name: str) -> str:
    return sanitize(" ".join(name.split()), _MAX_NAME_LENGTH)


def without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name) or name
