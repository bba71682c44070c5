import csv
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from baobian import BaobianError, Cancelled, score, scoring
from baobian.scoring import VERDICT_COLUMNS

EXAMPLE = Path(__file__).parents[2] / "examples" / "reviews.csv"


@pytest.mark.slow
def test_the_function_and_the_command_agree_on_a_file_and_its_frames(baobian, tmp_path):
    said = baobian("score", EXAMPLE, "-o", tmp_path / "command.csv", "--aspects", "--model", "fast").err
    counts = score(str(EXAMPLE), str(tmp_path / "function.csv"), aspects=True, model="fast")
    assert (tmp_path / "function.csv").read_bytes() == (tmp_path / "command.csv").read_bytes()
    assert said.strip().endswith(str(counts))
    expected = list(csv.DictReader((tmp_path / "command.csv").read_text("utf-8-sig").splitlines(keepends=True)))
    for frame in (pd.read_csv(EXAMPLE), pl.read_csv(EXAMPLE)):
        scored = score(frame, aspects=True, model="fast")
        assert list(scored.columns) == list(expected[0])
        for name in scored.columns[len(frame.columns) :]:
            assert ["" if pd.isna(cell) else str(cell) for cell in scored[name]] == [row[name] for row in expected]


def test_a_pandas_frame_keeps_its_index_dtypes_and_columns(analyzer):
    columns = {
        "review": ["so good", None, "too bad"],
        7: pd.array([5, None, 1], "Int8"),
        "shop": pd.Categorical(["a", "b", "a"]),
    }
    frame = pd.DataFrame(columns, index=pd.Index([9, 9, 2], name="id"))
    before = frame.copy()
    scored = score(frame, model=analyzer)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(scored.iloc[:, :3], before)
    assert scored["sentiment"].fillna("none").tolist() == ["positive", "none", "negative"]
    assert scored["sentiment_score"].fillna(9).tolist() == [0.7, 9, -0.7]
    assert scored["sentiment_flags"].tolist() == ["", "empty", ""]


def test_a_polars_frame_keeps_its_schema(analyzer):
    frame = pl.DataFrame({"stars": pl.Series([5, 1], dtype=pl.UInt8), "review": ["so good", "too bad"]})
    scored = score(frame, model=analyzer, prefix="new_")
    assert scored.select(frame.columns).schema == frame.schema
    assert scored.rows() == [(5, "so good", "positive", 0.8, 0.7, ""), (1, "too bad", "negative", 0.8, -0.7, "")]


def test_new_columns_have_their_types_when_nothing_is_scored(analyzer):
    blank = {"text": ["", " "]}
    assert score(pl.DataFrame(blank), model=analyzer).dtypes[1:] == [pl.String, pl.Float64, pl.Float64, pl.String]
    assert score(pd.DataFrame(blank), model=analyzer)["sentiment_score"].dtype == float


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_frame_can_be_written(analyzer, tmp_path, name):
    frame = pd.DataFrame(
        {"review": ["so good", "too bad", ""], "day": pd.to_datetime(["2026-03-01", None, "2026-03-03"])}
    )
    counts = score(frame, tmp_path / name, model=analyzer)
    assert (counts.rows, counts.scored, counts.labels["negative"], counts.flags) == (3, 2, 1, {"empty": 1})
    written = pd.read_csv(tmp_path / name) if name == "out.csv" else pd.read_excel(tmp_path / name, engine="calamine")
    assert list(written) == ["review", "day", *VERDICT_COLUMNS]
    assert written["day"].isna().tolist() == [False, True, False]


def test_a_file_needs_an_output(analyzer):
    with pytest.raises(BaobianError, match="output="):
        score(EXAMPLE, model=analyzer)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_progress_is_told_and_can_cancel_to_the_last(analyzer, save_book, tmp_path, monkeypatch, name):
    monkeypatch.setattr(scoring, "_BATCH_ROWS", 2)
    path, told = save_book(data=[["text"], ["good"], ["bad"], ["so so"]]), []

    def progress(done, total):
        told.append((done, total))
        if done == total:
            raise Cancelled

    with pytest.raises(Cancelled):
        score(path, tmp_path / name, model=analyzer, progress=progress)
    assert told == [(0, 3), (2, 3), (3, 3)]
    assert list(tmp_path.iterdir()) == [path]
