"""A progress bar for commands that work through a table."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from baobian.progress import Progress


@contextmanager
def progress_bar(description: str) -> Iterator[Progress | None]:
    """Yield a job's progress callback. The bar shows only in a terminal, and leaves no trace."""
    if not sys.stderr.isatty():
        yield None
        return

    import rich.console
    import rich.progress

    bar = rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(description)

    def show(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        # Up only while work goes on, or the notices before and after it would be printed across the bar.
        (bar.start if done < total else bar.stop)()

    try:
        yield show
    finally:
        bar.stop()
