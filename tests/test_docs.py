"""Run the examples of each page, in order, in a folder that holds only `examples/`.

That is every Python block and every `baobian` command. A TOML block that starts with `# name.toml` is saved under that
name. A block under `<!-- not run: why -->` is only parsed, and so is a command that would run until it is stopped.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from baobian import __all__ as exports
from baobian.cli import app

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^(?P<skip><!-- not run: .+? -->\n)?```(?P<language>\w*)\n(?P<code>(?s:.*?))^```", re.MULTILINE)
COMMAND = re.compile(r"^(?:\$ )?baobian (.+)", re.MULTILINE)
SERVERS = ("serve", "app")


def blocks(page):
    return list(BLOCK.finditer((ROOT / page).read_text(encoding="utf-8")))


def commands(block):
    lines = block["code"].replace("\\\n", " ") if block["language"] in ("console", "") else ""
    return [shlex.split(line, comments=True) for line in COMMAND.findall(lines)]


PAGES = [
    page
    for page in sorted(path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    if any(block["language"] == "python" or commands(block) for block in blocks(page))
]


def test_the_pages_with_examples_are_found():
    assert {"README.md", "README.zh.md", "docs/first-report.md", "docs/training.md"} <= set(PAGES)


def test_the_reference_has_every_export():
    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^::: baobian\.(\w+)$", reference, re.MULTILINE)) == sorted(exports)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_parse(page):
    for block in blocks(page):
        if block["language"] == "python":
            compile(block["code"], page, "exec")
        for name, *arguments in commands(block):
            get_command(app).commands[name].make_context(name, arguments)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, baobian, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("baobian.training.config._MIN_STEPS", 1)  # a few steps show that fine-tuning runs
    variables = {}
    for block in blocks(page):
        if block["skip"]:
            continue
        if block["language"] == "python":
            exec(compile(block["code"], page, "exec"), variables)
        if name := re.match(r"# (\S+\.toml)\n", block["code"]):
            Path(name[1]).write_text(block["code"], encoding="utf-8")
        for arguments in commands(block):
            if arguments[0] not in SERVERS:
                outcome = baobian(*arguments)
                assert outcome.status == 0, f"{shlex.join(arguments)}\n{outcome.err}"
