"""Score a project's waiting files in the background, where a closed page cannot stop it."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from baobian.analyzer import Analyzer
from baobian.app.project import Project, Stored
from baobian.app.repeats import new_rows
from baobian.app.search import searchable
from baobian.app.upgrading import up_to_date
from baobian.errors import BaobianError, Cancelled
from baobian.progress import Progress
from baobian.reporting.annotate import annotate
from baobian.reporting.export import Export

log = logging.getLogger(__name__)


class Job:
    """Runs `work` on a thread of its own, and tells any number of pages how far it has come."""

    def __init__(self, work: Callable[[Progress], object]) -> None:
        self.done = self.total = 0
        self.error: BaobianError | None = None
        self.cancelled = False
        self._started = self._reported = 0.0
        self._thread = threading.Thread(target=self._run, args=(work,))
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def seconds_left(self) -> float | None:
        if not self.done:
            return None
        end = self._started + (self._reported - self._started) * self.total / self.done
        return max(0, end - time.monotonic())

    def cancel(self) -> None:
        """It stops at its next report of progress."""
        self.cancelled = True

    def wait(self) -> None:
        self._thread.join()

    def _progress(self, done: int, total: int) -> None:
        if self.cancelled:
            raise Cancelled
        self._reported = time.monotonic()
        if not done:
            self._started = self._reported
        self.done, self.total = done, total

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self._progress)
        except Cancelled:
            pass
        except BaobianError as error:
            self.error = error
        except Exception as error:
            log.exception("The run failed.")
            self.error = BaobianError(f"The run failed with {type(error).__name__}.\nThe terminal has the details.")


def score_waiting_files(project: Project, analyzer: Analyzer, progress: Progress) -> None:
    """Nothing of them is stored until all their new rows have met the model."""
    version, rows, texts = up_to_date(project, analyzer, progress) or (0, None, [])
    files, added = [], list[Export]()
    for file in (file for file in project.files() if file.waiting):
        earlier = [*([] if rows is None else [rows.export]), *added]
        added.append(new_rows(file.read(), Export.concatenate(earlier) if earlier else None))
        files.append(replace(file, added=len(added[-1]), repeated=added[-1].duplicates))
    if not files:
        return
    export = Export.concatenate(added)
    known, rows = rows.topics if rows else (), annotate(export, analyzer, earlier=rows, progress=progress)
    if all(file.choices.rival for file in files):  # a rival's file says nothing of what is new in ours
        rows = replace(rows, topics=(*known, *(replace(theme, new=False) for theme in rows.topics[len(known) :])))
    stored = Stored(version + 1, rows, [*texts, *map(searchable, export.text)])
    progress(len(export), len(export))  # the last chance to cancel
    project.save(stored, files)
