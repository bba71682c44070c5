"""Real servers, each a process on a free loopback port."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

import httpx
import pytest


class Server(NamedTuple):
    url: str
    port: int
    process: subprocess.Popen


@contextmanager
def _serving(*options, limits=None, **environment):
    lowered = f"from baobian import cli; from baobian.server import limits; vars(limits).update({limits}); cli.main()"
    command = [sys.executable, *(("-c", lowered) if limits else ("-m", "baobian")), "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", env=os.environ | environment) as process:
        try:
            line = process.stderr.readline()
            address = re.search(r"http://127\.0\.0\.1:(\d+)", line)
            assert address, line
            yield Server(address[0], int(address[1]), process)
        finally:
            process.kill()


@pytest.fixture(scope="session")
def serving():
    return _serving


@pytest.fixture(scope="session")
def server():
    with _serving() as running:
        yield running


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=120) as opened:
        yield opened
