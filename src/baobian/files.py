"""Write a file so that a kill or a full disk leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from baobian.errors import BaobianError, Parameter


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
    """Yield an empty file beside `path`, with the same extension, and move it there if the block succeeds."""
    check_free(path, force=force)
    target = Path(os.path.realpath(path))  # a link stays a link
    draft = target.with_name(f".baobian-{secrets.token_hex(4)}{path.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        check_free(path, force=force)  # the name may have been taken during a long run
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise _cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _cannot_write(path: Path, error: OSError) -> BaobianError:
    return BaobianError(
        f"Cannot write {path}: {error.strerror or error}.\n"
        "Check that its folder is writable and has room, and that no other program has the file open."
    )
