import os
import shutil
from typing import NamedTuple

import pytest
from playwright.sync_api import sync_playwright

from baobian.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def baobian(capsys):
    """Run the command line. A traceback fails the test."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("BAOBIAN_TEST_CHROMIUM") or shutil.which("chromium")
    assert chromium, "Install Chromium, or name it in BAOBIAN_TEST_CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
