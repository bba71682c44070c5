"""Clients that stall, come in crowds, or call the server by another name."""

import json
import signal
import socket
import sys
from contextlib import ExitStack
from http.client import HTTPResponse

import httpx
import pytest

pytestmark = pytest.mark.slow

HEADERS = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n"


@pytest.fixture(scope="module")
def impatient(serving):
    with serving("--model", "fast", "--allow-host", "Reviews.example", limits={"CLIENT_SECONDS": 0.5}) as server:
        yield server


def connect(server, sent=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(sent)
    return connection


def reply(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.load(response)


def health(server, **headers):
    return httpx.get(f"{server.url}/health", headers=headers, trust_env=False, timeout=60)


def test_a_stalled_body_is_told_so_and_dropped(impatient):
    with connect(impatient, HEADERS + b'{"inputs"') as connection:
        status, body = reply(connection)
        assert (status, body["error_type"], connection.recv(1)) == (408, "Timeout", b"")


@pytest.mark.parametrize("sent", [b"", HEADERS[:30]])
def test_stalled_headers_are_dropped(impatient, sent):
    with connect(impatient, sent) as connection:
        assert connection.recv(1) == b""


def test_an_answered_connection_is_kept_alive(impatient):
    request = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with connect(impatient, request) as kept:
        assert reply(kept)[0] == 200
        with connect(impatient) as silent:
            silent.recv(1)  # by now, the time for headers has passed
        kept.sendall(request)
        assert reply(kept)[0] == 200


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_clients_that_stall_do_not_block_shutdown(serving):
    with (
        serving("--model", "fast", limits={"CLIENT_SECONDS": 2}) as server,
        connect(server, HEADERS + b"{"),
        connect(server, b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1500),  # and never reads
    ):
        health(server)
        server.process.terminate()
        assert server.process.wait(60) == -signal.SIGTERM


def test_connections_past_the_limit_are_told_to_retry(serving):
    with serving("--model", "fast", limits={"CONNECTIONS": 3}) as server:
        with ExitStack() as crowd:
            for _ in range(3):
                assert reply(crowd.enter_context(connect(server, b"GET /health HTTP/1.1\r\n\r\n")))[0] == 200
            refused = health(server)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert refused.json()["error_type"] == "Overloaded"
        assert any(health(server).status_code == 200 for _ in range(100))


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST.:80", "127.0.0.1:9", "[::1]:80", "reviews.example:443"])
def test_its_own_names_are_answered(impatient, host):
    assert health(impatient, Host=host).status_code == 200


@pytest.mark.parametrize(
    "host", ["other.example", "localhost.example", "127.0.0.1.example:80", "localhost:80@other.example", "[::1", ""]
)
def test_a_foreign_host_is_refused_by_default(server, host):
    refused = health(server, Host=host)
    assert (refused.status_code, refused.json()["error_type"]) == (403, "Forbidden")
