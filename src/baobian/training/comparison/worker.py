"""Give a run a process of its own, so that its peak memory is not an earlier run's.

`multiprocessing` would import the caller's script again, and so start its comparison again. Here the job is pickled to
a fresh interpreter's standard input, and notices, steps and the outcome are pickled back on its standard output.
"""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from baobian.errors import BaobianError
from baobian.training.comparison.runs import RunResult, Split, run
from baobian.training.config import TrainConfig

log = logging.getLogger(__name__)


def run_in_subprocess(config: TrainConfig, split: Split, folder: Path, on_step: Callable[[], object]) -> RunResult:
    """As `run`. If `on_step` raises, the process is ended."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdin and process.stdout  # noqa: PT018
        try:
            with suppress(BrokenPipeError), process.stdin:  # if it has died, the next line finds out
                pickle.dump((config, split, folder), process.stdin)
            return _receive(process.stdout, on_step)
        except (EOFError, pickle.UnpicklingError) as error:
            raise BaobianError(
                f"The run {folder} ended early, perhaps for lack of memory.\nStart the comparison again to go on."
            ) from error
        finally:
            process.kill()


def _receive(pipe: IO[bytes], on_step: Callable[[], object]) -> RunResult:
    while True:
        match pickle.load(pipe):
            case RunResult() as result:
                return result
            case BaobianError() as error:
                raise error
            case (level, message, arguments):
                log.log(level, message, *arguments)
            case _:
                on_step()


class _Sender(logging.Handler):
    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__()
        self._pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        self.send((record.levelno, record.msg, record.args))

    def send(self, message: object) -> None:
        try:
            pickle.dump(message, self._pipe)
            self._pipe.flush()
        except OSError:  # the comparison was killed, and the next one will write in this folder
            os._exit(1)


def _main() -> None:
    sender = _Sender(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # what a library prints must not reach the pipe
    logging.getLogger("baobian").addHandler(sender)
    logging.getLogger("baobian").setLevel(logging.INFO)
    config, split, folder = pickle.load(sys.stdin.buffer)
    try:
        sender.send(run(config, split, folder, lambda: sender.send(None)))
    except BaobianError as error:
        sender.send(error)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):  # the parent gets it too, and speaks for both
        _main()
