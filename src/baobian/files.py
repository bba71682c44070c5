"""Write a file so that a kill or a full disk leaves the old one whole, and never over what is being read."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from baobian.errors import BaobianError, Parameter


def same_file(first: Path, second: Path) -> bool:
    """Whether two names lead to one file, through links or another letter case, or will once it is written."""
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def check_not_input(path: Path, inputs: Iterable[object]) -> None:
    """Stop if writing `path` would replace one of a job's inputs. Those that are not paths are passed over."""
    if any(isinstance(source, str | os.PathLike) and same_file(path, Path(source)) for source in inputs):
        raise BaobianError(f"{path} is also an input, and writing it would lose what it holds.\nChoose another name.")


def check_free(path: Path, *, force: bool) -> None:
    """Stop unless a file may be written at `path`."""
    try:
        taken = path.exists()
    except OSError as error:
        raise _cannot_write(path, error) from error
    if taken and not path.is_file():
        raise BaobianError(f"{path} is a folder or a device, not a file.\nGive the name of a file to write.")
    if taken and not force:
        raise BaobianError(
            f"{path} already exists.\nChoose another name, or add ", Parameter("force", True), " to replace it."
        )


@contextmanager
def atomic_write(path: Path, *, force: bool) -> Iterator[Path]:
    """Yield an empty, private file beside `path`, with the same extension, and move it there if the block succeeds."""
    check_free(path, force=force)
    target = Path(os.path.realpath(path))  # a link stays a link
    draft = target.with_name(f".baobian-{secrets.token_hex(4)}{path.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        usual_mode = _mode_of_new_file(draft)
        draft.touch(0o600, exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        check_free(path, force=force)  # the name may have been taken during a long run
        with suppress(PermissionError):  # some shared and removable drives have no modes
            draft.chmod(stat.S_IMODE(target.stat().st_mode) if target.exists() else usual_mode)
        draft.replace(target)
    except OSError as error:
        raise _cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _mode_of_new_file(path: Path) -> int:
    """Found by making one, since the umask cannot be read without changing it for every thread."""
    path.touch(exist_ok=False)
    mode = stat.S_IMODE(path.stat().st_mode)
    path.unlink()
    return mode


def _cannot_write(path: Path, error: OSError) -> BaobianError:
    return BaobianError(
        f"Cannot write {path}: {error.strerror or error}.\n"
        "Check that its folder is writable and has room, and that no other program has the file open."
    )
