"""The key, the log, the port and the way that it stops."""

import json
import logging
import signal
import socket
import sys
from http.client import HTTPConnection

import httpx
import pytest

from baobian.server.listening import announce

pytestmark = pytest.mark.slow


def test_the_key_guards_all_but_health_and_the_page_and_is_never_logged(serving):
    with (
        serving("--model", "fast", BAOBIAN_API_KEY="s3cret\n") as server,
        httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client,
    ):
        for given in ({}, *({"Authorization": each} for each in ("Bearer s3cre", "Basic s3cret", b"Bearer \xe9"))):
            replies = [client.post(route, content="{", headers=given) for route in ("/", "/predict", "/v1/analyze")]
            replies += [client.get(route, headers=given) for route in ("/info", "/metrics")]
            assert {reply.status_code for reply in replies} == {401}
        assert {client.get(route).status_code for route in ("/", "/health", "/openapi.json")} == {200}
        assert client.get("/openapi.json").json()["paths"]["/predict"]["post"]["security"]
        key = {"Authorization": "Bearer s3cret"}
        assert client.post("/predict?key=s3cret", json={"inputs": "private words"}, headers=key).status_code == 200
        server.process.terminate()
        assert server.process.stderr.read() == ""


def test_a_blank_key_does_not_leave_the_server_open(baobian, monkeypatch):
    monkeypatch.setenv("BAOBIAN_API_KEY", " ")
    assert "is blank" in baobian("serve").err


@pytest.mark.parametrize(
    ("host", "has_key", "warns"),
    [("0.0.0.0", False, True), ("::", False, True), ("0.0.0.0", True, False), ("::1", False, False)],
)
def test_an_open_server_without_a_key_warns(caplog, host, has_key, warns):
    announce(host, 8000, has_key=has_key)
    assert any(record.levelno == logging.WARNING for record in caplog.records) == warns


def test_a_port_in_use_is_a_plain_error(baobian):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = baobian("serve", "--model", "fast", "--port", taken.getsockname()[1])
    assert outcome.status == 1
    assert "--port" in outcome.err


def test_its_own_aspect_set_is_the_default(serving, tmp_path):
    (tmp_path / "own.toml").write_text('[aspects]\nlid = ["lid"]\n')
    with serving("--model", "fast", "--aspect-set", str(tmp_path / "own.toml")) as server:
        body = {"texts": ["The lid is awful"], "aspects": True}
        (result,) = httpx.post(f"{server.url}/v1/analyze", json=body, trust_env=False, timeout=60).json()["results"]
    assert [aspect["aspect"] for aspect in result["aspects"]] == ["lid"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_finishes_the_request_in_flight(serving):
    body = json.dumps({"texts": [f"Parcel {number} came quickly" for number in range(1000)]}).encode()
    with serving("--model", "fast") as server:
        slow = HTTPConnection("127.0.0.1", server.port, timeout=60)
        slow.request("POST", "/v1/analyze", body[:9], {"Content-Type": "application/json", "Content-Length": len(body)})
        httpx.get(f"{server.url}/health", trust_env=False, timeout=60)  # by its answer, the first has begun
        server.process.send_signal(signal.SIGTERM)
        with pytest.raises(ConnectionError):  # noqa: PT012 - knock until it has stopped listening
            while True:
                socket.create_connection(("127.0.0.1", server.port)).close()
        slow.send(body[9:])
        assert len(json.load(slow.getresponse())["results"]) == 1000
        slow.close()
        assert server.process.wait(60) in (0, -signal.SIGTERM)
