import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from baobian.app.routes import start
from tests.app.using import TOKEN, shop


@pytest.mark.parametrize("cookie", [None, "wrong", ""])
def test_nothing_is_answered_without_the_token(session, project, cookie):
    session.client.cookies.clear()
    if cookie is not None:
        session.client.cookies.set("baobian-8000", cookie)
    for method, address in [("GET", "/?token=错"), ("GET", project), ("DELETE", project), ("GET", "/static/app.css")]:
        assert session.client.request(method, address).status_code == 401
    assert len(session.workspace.projects()) == 1


def test_the_token_leaves_the_address_and_scripts_cannot_read_it(session, project):
    reply = session.client.get(f"{project}?stars=5&token={TOKEN}", follow_redirects=False)
    assert reply.headers["location"] == f"{project}?stars=5"
    assert "HttpOnly" in reply.headers["set-cookie"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "shop.example:8000"},
        {"Origin": "http://shop.example"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_another_site_is_refused_even_with_the_cookie(session, project, headers):
    headers |= {"Cookie": f"baobian-8000={TOKEN}"}
    assert [session.client.request(method, project, headers=headers).status_code for method in ("GET", "DELETE")] == [
        403
    ] * 2


@pytest.mark.parametrize("name", ["../../up.csv", "..\\up.csv", "a\0b.csv", "CON", "", "长" * 5000, "a.csv/.."])
def test_a_files_name_is_never_a_path(session, tmp_path, name):
    stored = session.stored(session.add(shop([1]), name))
    written = {path for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {stored.folder / "project.sqlite", stored.files()[0].path}
    assert stored.files()[0].path.name.removesuffix(".csv").isalnum()


def test_an_upload_past_the_limit_is_refused(session, monkeypatch):
    monkeypatch.setattr(start, "MAX_UPLOAD_BYTES", 1_000_000)
    read = []

    def chunks():
        read.append(True)
        yield b"text\n" + b"good\n" * 200_000

    declared = session.client.post("/files?name=a.csv", content=chunks(), headers={"Content-Length": "1000005"})
    assert (declared.status_code, read) == (413, [])
    undeclared = session.client.post("/files?name=a.csv", content=chunks())
    assert undeclared.json() == {"error": "That is over the limit of 1 MB."}
    assert session.workspace.projects() == []


@pytest.mark.parametrize("query", ["since=soon", "stars=9", "group=x", "words=" + "a" * 201])
def test_a_mistyped_address_gets_a_page(session, project, query):
    reply = session.client.get(f"{project}?{query}", headers={"Accept": "text/html"})
    assert (reply.status_code, "cannot read that address" in reply.text) == (400, True)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_only_the_user_can_read_a_project(session, project):
    assert session.stored(project).folder.stat().st_mode & 0o077 == 0


def test_the_command_names_a_missing_file_and_a_busy_port(baobian, tmp_path):
    assert "Cannot read" in baobian("app", tmp_path / "none.csv", "--no-browser", "--data", tmp_path).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = baobian("app", "--port", taken.getsockname()[1], "--no-browser", "--data", tmp_path)
    assert outcome.err.endswith("Choose another with --port.\n")


@contextmanager
def killed_afterwards(folder):
    command = [sys.executable, "-m", "baobian", "app", "--no-browser", "--data", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = httpx.URL(process.stdout.readline().split()[-1])
            assert address.host == "127.0.0.1"
            with httpx.Client(base_url=address.copy_with(query=None), trust_env=False, timeout=60) as client:
                client.get(address)
                yield client
        finally:
            process.kill()


@pytest.mark.slow
def test_confirmed_corrections_survive_a_kill(session, project):
    with killed_afterwards(session.workspace.folder) as session.client:
        for review in range(30):
            session.correct(project, review, "neutral").raise_for_status()
    with killed_afterwards(session.workspace.folder) as session.client:
        assert session.count(project, "neither") == 30
