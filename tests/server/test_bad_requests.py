import json
import os
import socket
import subprocess
import sys

import pytest

from baobian.server import limits

JSON = {"content-type": "application/json"}


@pytest.mark.parametrize("route", ["/", "/predict", "/v1/analyze"])
@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"inputs": ', 400, "not JSON"),
        (b"[" * 200_000, 400, "nested too deeply"),
        (b'{"inputs": 1' + b"0" * 5000 + b"}", 400, "not JSON"),
        ('{"inputs": "好"}'.encode("gbk"), 400, "not UTF-8"),
        (b"", 422, "`body`"),
        (b'["good"]', 422, "`body`"),
        (b'{"inputs": NaN, "texts": NaN}', 422, "should be a valid"),
        (b'{"inputs": ' + b"[" * 500 + b"]" * 500 + b"}", 422, "`"),
        (rb'{"\ud83d": 1}', 422, "`"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_is_told_its_fault(client, route, body, status, cause):
    reply = client.post(route, content=body, headers=JSON)
    assert (reply.status_code, reply.json()["error_type"]) == (status, "Validation")
    assert cause in reply.json()["error"]


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("/predict", {"inputs": ["a", "b"]}, '[["a"], ["b"]]'),
        ("/predict", {"inputs": [["a", "b"]]}, "sentence pair"),
        ("/predict", {"inputs": []}, "empty"),
        ("/predict", {"inputs": [["a"], [3]]}, "`inputs.1.0`: Input should be a valid string"),
        ("/predict", {"inputs": [["a"]] * 1001}, "at most 1000"),
        ("/predict", {"inputs": "a", "raw_scores": "yes"}, "`raw_scores`"),
        ("/", {"inputs": [["a", "b"]]}, "sentence pair"),
        ("/", {"inputs": [["a"]] * 1001}, "at most 1000"),
        ("/", {"inputs": "a", "parameters": {"function_to_apply": "tanh"}}, "'sigmoid'"),
        ("/", {"inputs": ["a"] * 1001}, "at most 1000"),
        ("/", {"inputs": "a", "parameters": {"top_k": 0}}, "`parameters.top_k`"),
        ("/v1/analyze", {"texts": ["a", 5]}, "`texts.1`: Input should be a valid string"),
        ("/v1/analyze", {"texts": "a"}, "`texts`: Input should be a valid list"),
        ("/v1/analyze", {"texts": ["a"] * 1001}, "at most 1000"),
        ("/v1/analyze", {"texts": ["a"] * 33, "explain": True}, "at most 32"),
        ("/v1/analyze", {"texts": ["a"], "aspect": True}, "`aspect`"),
        ("/v1/analyze", {"texts": ["a"], "aspect_set": "own.toml"}, "'shops'"),
    ],
)
def test_a_wrong_field_is_named(client, route, body, cause):
    reply = client.post(route, json=body)
    assert reply.status_code == 422
    assert cause in reply.json()["error"]


def test_a_form_is_told_to_be_json(client):
    reply = client.post("/predict", data={"inputs": "good"})
    assert reply.status_code == 415
    assert "Content-Type" in reply.json()["error"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused_before_it_ends(server, chunked):
    over = limits.BODY_BYTES + 1
    rest = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (over, b" " * over)
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n")
        connection.sendall(rest if chunked else b"Content-Length: %d\r\n\r\n" % over)
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_body_at_the_limit_is_read(client):
    body = json.dumps({"inputs": "good"}).ljust(limits.BODY_BYTES)
    assert client.post("/predict", content=body, headers=JSON).status_code == 200


@pytest.mark.slow
def test_schemathesis_finds_no_breach_of_the_spec(serving, tmp_path):
    with serving("--model", "fast") as server:
        command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
        options = ["--seed=0", "--max-examples=25", "--checks=all", "--generation-database=none", "--no-color"]
        run = subprocess.run(
            [*command, f"{server.url}/openapi.json", *options],
            cwd=tmp_path,
            env=os.environ | {"NO_PROXY": "127.0.0.1"},
            capture_output=True,
            encoding="utf-8",
        )
    assert run.returncode == 0, run.stdout + run.stderr
