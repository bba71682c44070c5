import os
import signal
import stat
import subprocess
import sys
import time

import pytest

from baobian import BaobianError
from baobian.files import atomic_write, check_not_input

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and signals")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def is_being_written(paths):
    try:
        return any(path.stat().st_size for path in paths)
    except FileNotFoundError:
        return False


@posix
def test_an_input_is_known_under_any_name(tmp_path):
    source = tmp_path / "reviews.csv"
    source.touch()
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    for name in ("reviews.csv", "soft.csv", "hard.csv", "new/../reviews.csv"):
        with pytest.raises(BaobianError, match="also an input"):
            check_not_input(tmp_path / name, [None, str(source)])
    check_not_input(tmp_path / "other.csv", [None, source])


@posix
def test_a_draft_is_private_and_the_result_has_the_usual_mode_or_the_old_one(tmp_path):
    usual, path = tmp_path / "usual", tmp_path / "out.csv"
    usual.touch()
    with atomic_write(path, force=False) as draft:
        assert mode(draft) == 0o600
    assert mode(path) == mode(usual)
    path.chmod(0o640)
    with atomic_write(path, force=True) as draft:
        assert mode(draft) == 0o600
    assert mode(path) == 0o640


@posix
@pytest.mark.slow
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_sigterm_leaves_no_temporary_file(tmp_path, name):
    source = tmp_path / "reviews.csv"
    source.write_text("text\n" + "".join(f"good number {n}\n" for n in range(100_000)))
    command = [sys.executable, "-m", "baobian", "score", source, "-o", tmp_path / name, "--model", "fast"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        while process.poll() is None and not is_being_written(set(tmp_path.iterdir()) - {source}):
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert list(tmp_path.iterdir()) == [source]
