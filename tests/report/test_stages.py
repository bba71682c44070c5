"""`baobian.report`, and the annotated rows that are aggregated again without a model."""

import datetime
import html
import json
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import polars as pl
import pytest

import baobian
from baobian.reporting import storage
from baobian.reporting.aggregate import aggregate
from baobian.reporting.annotate import annotate
from baobian.reporting.read import ExportOptions, read_export
from baobian.reporting.render.tags import Tags
from baobian.reviews import LabelSet
from baobian.themes import Theme


@pytest.fixture
def rows(shop, analyzer, aspect_file):
    labels = LabelSet(analyzer.labels, analyzer.polarities)
    export = read_export([shop], ExportOptions(columns={"product": "by"}), labels)
    return annotate(export, analyzer, aspect_set=aspect_file)


def figures(rows):
    return baobian.Report(aggregate(rows, by="product"), None).to_dict()


def complaints(rows):
    return {topic.aspect: topic.reviews.count for topic in aggregate(rows).complaints}


def test_the_function_and_the_command_agree(report, shop, aspect_file):
    done = report(shop, "--by", "product", "--since", "2026-04", "--against", "previous")
    since = datetime.date(2026, 4, 1)
    result = baobian.report(shop, by="product", since=since, against="previous", aspect_set=aspect_file)
    assert (result.to_dict(), result.to_html(), f"{result}\n") == (done.figures, done.page, done.out)


@pytest.mark.parametrize("read", [lambda path: pd.read_csv(path, parse_dates=["date"]), pl.read_csv])
def test_a_frame_gives_its_files_findings(shop, read):
    options = {"by": "product", "where": {"stars": [1, 5]}}
    assert baobian.report(read(shop), **options).findings == baobian.report(shop, **options).findings


def test_frames_and_files_are_reported_together(shop):
    result = baobian.report([shop, pd.DataFrame({"review": ["bad"]})], by="file", against=pl.DataFrame({"text": ["a"]}))
    assert [group["name"] for group in result.to_dict()["groups"]] == ["reviews.csv", "DataFrame 2"]


def test_a_report_is_saved_and_shown(shop, tmp_path):
    result = baobian.report(shop)
    result.save(tmp_path / "report.html")
    result.save(tmp_path / "report.json")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f'srcdoc="{html.escape(page)}"' in result._repr_html_()
    assert json.loads((tmp_path / "report.json").read_text(encoding="utf-8")) == result.to_dict()
    with pytest.raises(baobian.BaobianError, match="force=True"):
        result.save(tmp_path / "report.html")


def test_saving_never_replaces_the_input(tmp_path):
    (path := tmp_path / "reviews.json").write_text('[{"text": "good"}]')
    with pytest.raises(baobian.BaobianError, match="also an input"):
        baobian.report(path).save(path, force=True)


@pytest.mark.parametrize("options", [{"period": "decade"}, {"lang": "fr"}, {"where": "a=b"}, {"by": "colour"}])
def test_a_mistake_names_its_parameter(shop, options):
    with pytest.raises(baobian.BaobianError) as raised:
        baobian.report(shop, **options)
    assert [raised.value.parameter] == list(options)


def test_progress_is_heard_and_can_cancel(shop, tmp_path):
    heard = []
    baobian.report(shop, progress=lambda *done: heard.append(done))
    assert (heard[0], heard[-1]) == ((0, 360), (360, 360))

    def cancel(done, total):
        raise baobian.Cancelled

    with pytest.raises(baobian.Cancelled):
        baobian.report(shop, tmp_path / "report.html", progress=cancel)
    assert not (tmp_path / "report.html").exists()


def test_long_reviews_are_heard_of_in_small_steps(table, monkeypatch):
    monkeypatch.setattr("baobian.reporting.annotate.verdicts.usable_cores", lambda: 1)
    heard, long = [], table("text", [[f"{number} is good" + " and so on" * 300] for number in range(10)])
    baobian.report(long, progress=lambda done, total: heard.append(done))
    assert heard == [0, 3, 6, 9, 10]


def test_stored_rows_give_the_same_report(rows):
    rows = rows.corrected({0: "positive"})
    assert rows.negative.any()  # what was worked out is not stored
    loaded = storage.loads(storage.dumps(rows))
    assert figures(loaded) == figures(rows)
    assert figures(loaded.corrected({0: None})) != figures(rows)


def test_damaged_or_later_stored_rows_are_refused(rows):
    with pytest.raises(baobian.BaobianError, match="damaged"):
        storage.loads(storage.dumps(rows)[:-9])
    with pytest.raises(baobian.BaobianError, match="Upgrade"):
        storage.loads(msgspec.msgpack.encode({"format": storage.FORMAT + 1, "rows": {}}))


def test_a_correction_moves_the_figures_and_can_be_undone(rows):
    corrected = rows.corrected({0: "positive", 3: "neutral"})
    assert (complaints(rows)["price"], complaints(corrected)["price"]) == (60, 58)
    assert figures(corrected)["counts"] == {"negative": 98, "neutral": 1, "positive": 261}
    assert figures(corrected.corrected({0: None, 3: None})) == figures(rows)
    with pytest.raises(baobian.BaobianError, match="no label"):
        rows.corrected({0: "angry"})


def test_filtered_rows_keep_their_ids_and_mentions(rows):
    late = rows.take(rows.export.day >= np.datetime64("2026-06-01"))
    assert complaints(late.corrected({359: "positive"})) == {"delivery": 19, "price": 10}
    with pytest.raises(baobian.BaobianError, match="no review 0"):
        late.corrected({0: "positive"})


def test_no_rows_give_an_empty_report(rows):
    summary = aggregate(rows.take(np.zeros(len(rows), bool)), by="product")
    assert "nothing to report" in baobian.Report(summary, None).to_html()


def test_any_topics_get_trends_and_a_review_counts_once_for_each(rows):
    twice = rows.mentions.take(np.arange(len(rows.mentions)).repeat(2))
    merged = replace(rows, topics=(Theme("all", {"en": "Everything"}),), mentions=replace(twice, topic=twice.topic * 0))
    summary = aggregate(merged)
    assert [(topic.name, topic.reviews.count) for topic in summary.complaints] == [("Everything", 100)]
    assert list(summary.trend.rising) == ["all"]


def test_a_selection_of_tags_gives_its_reviews(rows):
    tags = Tags(aggregate(rows, by="product"))
    assert tags.select(f"{tags.group(0)} {tags.topic('price')} period0|period1").sum() == 20
