"""The library serves Python callers too, so only `cli/` may speak as a command line does."""

import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "src" / "baobian"
FLAG = re.compile(r"(?<![\w!<-])--[a-z]")
EXIT = re.compile(r"\bSystemExit\b|\bsys\.exit\b|\btyper\b")


def library_lines():
    for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.toml")]):
        if not path.is_relative_to(PACKAGE / "cli"):
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                yield f"{path.relative_to(PACKAGE)}:{number}", line


@pytest.mark.parametrize("pattern", [FLAG, EXIT], ids=["flag", "exit"])
def test_no_line_outside_the_command_line_names_a_flag_or_exits(pattern):
    assert [location for location, line in library_lines() if pattern.search(line)] == []


@pytest.mark.parametrize("pattern", [FLAG, EXIT], ids=["flag", "exit"])
def test_the_search_finds_them_in_the_command_line(pattern):
    assert pattern.search((PACKAGE / "cli" / "__init__.py").read_text(encoding="utf-8"))
