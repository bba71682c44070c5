import csv
import logging

import pytest
from openpyxl import Workbook
from typer import Typer
from typer.testing import CliRunner

from baobian.analyzer import Analyzer
from baobian.cli.evaluate import evaluate
from baobian.cli.score import score
from tests.fakes import KeywordAnalyzer


@pytest.fixture(autouse=True)
def _notices(caplog):
    caplog.set_level(logging.INFO, logger="baobian")


@pytest.fixture(scope="session")
def analyzer():
    return KeywordAnalyzer()


@pytest.fixture
def run(monkeypatch, analyzer):
    """Run `score` or `evaluate` with the keyword analyzer, and return what it printed."""
    monkeypatch.setattr(Analyzer, "load", lambda *args, **kwargs: analyzer)
    app = Typer()
    app.command()(score)
    app.command()(evaluate)

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture
def save(tmp_path):
    def save(content, name="reviews.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def save_book(tmp_path):
    """Save sheets given as lists of rows, after `edit` has had the workbook."""

    def save_book(edit=lambda book: None, **sheets):
        book = Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(book)
        book.save(tmp_path / "reviews.xlsx")
        return tmp_path / "reviews.xlsx"

    return save_book


@pytest.fixture(scope="session")
def read_csv():
    def read_csv(path, delimiter=","):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file, delimiter=delimiter))

    return read_csv
