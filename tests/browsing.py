"""Playwright is imported only when a test uses it, so that the others are collected and run without it."""

import os
import shutil
from contextlib import contextmanager


@contextmanager
def open_chromium():
    from playwright.sync_api import sync_playwright

    chromium = os.environ.get("BAOBIAN_TEST_CHROMIUM") or shutil.which("chromium")
    assert chromium, "Install Chromium, or name it in BAOBIAN_TEST_CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


def expect(actual):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)  # a busy machine is slow, not wrong
    return expect(actual)
