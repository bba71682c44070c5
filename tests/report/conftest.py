import csv
import json
import re
from typing import NamedTuple

import pytest

from baobian.analyzer import Analyzer
from tests.fakes import KeywordAnalyzer

ASPECTS = """
[aspects]
delivery = { en = "Delivery", zh = "配送", words = ["delivery", "快递"] }
price = { en = "Price", zh = "价格", words = ["price", "价格"] }
"""


class Report(NamedTuple):
    path: object
    figures: dict
    out: str
    err: str

    @property
    def page(self):
        return self.path.read_text(encoding="utf-8")

    @property
    def data(self):
        """What the page's script is given."""
        return json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', self.page, re.S)[1])

    @property
    def kinds(self):
        return [finding["kind"] for finding in self.figures["findings"]]

    def counted(self, topics):
        return {topic["aspect"]: topic["reviews"]["count"] for topic in self.figures[topics]}


@pytest.fixture(autouse=True)
def analyzer(monkeypatch):
    analyzer = KeywordAnalyzer(confidence=0.9999)
    monkeypatch.setattr(Analyzer, "load", lambda *args, **kwargs: analyzer)
    return analyzer


@pytest.fixture
def table(tmp_path):
    """Save rows under a header, which is given as its line or as a list."""

    def table(header, rows, name="reviews.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            names = header.split(",") if isinstance(header, str) else header
            csv.writer(file).writerows([names, *([row] if isinstance(row, str) else row for row in rows)])
        return path

    return table


@pytest.fixture
def aspect_file(tmp_path):
    (path := tmp_path / "aspects.toml").write_text(ASPECTS, encoding="utf-8")
    return path


@pytest.fixture
def report(baobian, tmp_path, aspect_file):
    """Run the command with a small aspect set, and return what it wrote."""
    page, figures = tmp_path / "report.html", tmp_path / "figures.json"

    def report(*arguments):
        outcome = baobian("report", "-o", page, "--json", figures, "--aspect-set", aspect_file, "--force", *arguments)
        assert outcome.status == 0, outcome.err
        return Report(page, json.loads(figures.read_text(encoding="utf-8")), outcome.out, outcome.err)

    return report


@pytest.fixture
def refusal(baobian, tmp_path):
    """Run the command, see that it fails and writes nothing, and return its message."""

    def refusal(*arguments):
        outcome = baobian("report", "-o", tmp_path / "refused.html", *arguments)
        assert outcome.status != 0
        assert not (tmp_path / "refused.html").exists()
        return outcome.err

    return refusal


@pytest.fixture
def shop(table):
    """Six months of 60 reviews. Kettles are always too dear, and from May a third of the deliveries are slow."""
    rows = []
    for month in range(1, 7):
        for number in range(60):
            product = ("kettle", "lamp", "towel")[number % 3]
            text, stars = "good, and the delivery was good", 5
            if month >= 5 and number >= 40:
                text, stars = f"😡 Order {month}{number}. The delivery was slow", 1
            elif product == "kettle" and number < 30:
                text, stars = f"The price is bad. Bought {month}{number}", 5 if number == 0 else 2
            rows.append([text, product, f"2026-{month:02}-{2 + number % 25:02}", stars])
    return table("text,product,date,stars", rows)
