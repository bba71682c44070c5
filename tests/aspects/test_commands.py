"""`--aspects` and `--aspect-set`."""

import csv
import json

import pytest

from baobian.analyzer import Analyzer
from baobian.cli import main

TEXT = "味道不错，就是送得太慢"


@pytest.fixture
def run(monkeypatch, capsys, analyzer):
    monkeypatch.setattr(Analyzer, "load", lambda *args, **kwargs: analyzer)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        assert stop.value.code == status
        return capsys.readouterr()

    return run


@pytest.fixture
def score(run, tmp_path):
    def score(*options):
        rows = ["id,text", f"1,{TEXT}", "2,外卖太贵了", "3,此用户没有填写评价。", "4,"]
        (tmp_path / "in.csv").write_text("\n".join(rows), encoding="utf-8")
        notices = run("score", tmp_path / "in.csv", "-o", tmp_path / "out.csv", *options).err
        with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file)), notices

    return score


def test_predict_lists_aspects_under_their_text(run):
    lines = run("predict", "--aspects", TEXT).out.splitlines()[1:]
    assert [(line[:10], line[18:]) for line in lines] == [
        ("  positive", "taste: 味道不错"),
        ("  negative", "delivery: 送得太慢"),
    ]


def test_predict_gives_aspects_as_json_only_when_asked(run):
    assert "aspects" not in json.loads(run("predict", "--json", TEXT).out)
    judged, plain = map(json.loads, run("predict", "--json", "--aspect-set", "food", TEXT, "昨天买的").out.splitlines())
    delivery = judged["aspects"][1]
    assert (delivery["aspect"], delivery["text"], delivery["start"], delivery["end"]) == ("delivery", "送得太慢", 7, 11)
    assert delivery["prediction"]["label"] == "negative"
    assert plain["aspects"] == []


def test_score_adds_a_column_for_each_aspect(score):
    rows, notices = score("--aspects")
    assert [{name: cell for name, cell in row.items() if name.startswith("aspect_") and cell} for row in rows] == [
        {"aspect_taste": "positive", "aspect_delivery": "negative"},
        {"aspect_price": "negative"},
        {},
        {},
    ]
    assert 'Aspects from the built-in "food"' in notices


def test_score_takes_an_own_set_and_a_prefix(score, save_set):
    rows, _ = score("--aspect-set", save_set('[aspects]\n"口味" = ["味道"]'), "--prefix", "new_")
    assert list(rows[0].items())[6:] == [("new_aspect_口味", "positive")]


def test_an_unknown_set_is_one_message(run):
    assert run("predict", "--aspect-set", "cars", TEXT, status=1).err.startswith(
        "Error: Cannot read the aspect set cars"
    )
