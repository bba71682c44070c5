import re
from collections import Counter
from dataclasses import replace
from datetime import datetime
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from openpyxl import load_workbook

import baobian as library
from baobian.reporting.aggregate import aggregate
from baobian.reporting.render.workbook import opinions


@pytest.fixture
def make(aspect_file):
    return lambda table, **options: library.report(table, aspect_set=aspect_file, **options)


def opened(report):
    return load_workbook(BytesIO(report.to_xlsx()))


def records(sheet, first_header):
    """The rows of a sheet's table, by header."""
    rows = list(sheet.values)
    start = next(index for index, row in enumerate(rows) if row[0] == first_header and row[1])
    return [dict(zip(rows[start], row, strict=True)) for row in rows[start + 1 :]]


def parts(report):
    with ZipFile(BytesIO(report.to_xlsx())) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


@pytest.mark.slow
def test_the_command_and_save_write_a_workbook(baobian, make, shop, aspect_file, tmp_path):
    outcome = baobian("report", shop, "--by", "product", "--aspect-set", aspect_file, "-o", tmp_path / "a.XLSX")
    assert outcome.status == 0
    make(shop, by="product").save(tmp_path / "b.xlsx")
    first, second = (load_workbook(tmp_path / name) for name in ("a.XLSX", "b.xlsx"))
    assert {sheet.title: len(sheet._charts) for sheet in first} == {
        "Summary": 1,
        "Fix first": 1,
        "Complaints": 1,
        "Praise": 1,
        "Groups": 1,
        "Complaints by group": 0,
        "Over time": 1,
        "Complaints over time": 0,
        "Stars": 1,
        "Opinions": 0,
    }
    assert [list(sheet.values) for sheet in first] == [list(sheet.values) for sheet in second]
    assert set(outcome.out.splitlines()) <= {row[0] for row in first["Summary"].values}


def test_a_workbook_never_replaces_its_input(make, shop, tmp_path):
    library.score(shop, scored := tmp_path / "scored.xlsx")
    with pytest.raises(library.BaobianError, match="also an input"):
        make(scored, output=scored, force=True)


@pytest.mark.slow
def test_the_tables_hold_the_figures_and_the_charts_draw_them(make, shop):
    book = opened(make(shop, by="product"))
    complaints = records(book["Complaints"], "Theme")
    assert [(row["Theme"], row["Reviews"]) for row in complaints] == [("Price", 60), ("Delivery", 40)]
    assert complaints[0]["95% low"] < complaints[0]["Share"] == pytest.approx(60 / 360)
    assert records(book["Complaints by group"], "product")[0]["Price"] == 0.5

    def drawn(name):
        (series,) = book[name]._charts[0].series
        return [cell.value for (cell,) in book[name][series.val.numRef.f.split("!")[1]]]

    assert drawn("Summary") == [100, 0, 260]
    assert drawn("Complaints") == [60, 40]
    assert drawn("Over time") == pytest.approx([1 / 6] * 4 + [1 / 2] * 2)


def test_a_pivot_of_the_opinions_gives_the_reports_counts(make, table):
    rows = [
        ["The delivery was slow. The price is good", "2026-03-02", 2, ""],
        ["The price is bad", "2026-04-05", 5, "positive"],
        ["", "2026-04-06", 1, ""],
    ]
    report = make(table("text,date,stars,mine", rows), label="mine")
    sheet = opened(report)["Opinions"]
    found, pivot = records(sheet, "File"), Counter()
    assert [(row["Row"], row["Words"], row["Opinion"]) for row in found] == [
        (2, "slow", "Complaint"),
        (2, "good", "Praise"),
        (3, "bad", "Praise"),  # as corrected
    ]
    for row in found:
        pivot[row["Opinion"], row["Theme"]] += row["Counted"]
    figures, sides = report.to_dict(), {"Complaint": "complaints", "Praise": "praise"}
    assert pivot == {(side, it["name"]): it["reviews"]["count"] for side, key in sides.items() for it in figures[key]}
    assert (found[0]["Date"], found[0]["Stars"], found[0]["About"]) == (datetime(2026, 3, 2), 2, "delivery")
    assert (sheet["A1"].value, sheet.freeze_panes, sheet.auto_filter.ref) == ("File", "A2", sheet.dimensions)


def test_two_opinions_on_one_theme_are_both_listed_and_count_once(make, table):
    rows = make(table("text", ["The price is bad"]))._summary.rows
    twice = replace(rows, mentions=rows.mentions.take(np.array([0, 0])))
    found = records(opened(library.Report(aggregate(twice), None))["Opinions"], "File")
    assert [(row["Theme"], row["Counted"]) for row in found] == [("Price", 1), ("Price", 0)]


@pytest.mark.parametrize(
    "words", ["=1+1", "{=A1}", "#N/A", "000125", "https://example.com", "<r><t>x</t></r>", "&\x07"]
)
def test_users_words_stay_text(make, table, words):
    rows = [[f"{words} bad price", words], ["good price", "plain"]]
    report = make(table(["text", f"{words} shop"], rows), by=2)
    book, stored = opened(report), words.replace("\x07", "_x0007_")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} <= {"s", "n"}
    assert not any(cell.hyperlink for cell in cells)
    first = records(book["Opinions"], "File")[0]
    assert (first["Group"], first["Review"]) == (stored, f"{stored} bad price")
    assert records(book["Groups"], f"{stored} shop")[0][f"{stored} shop"] == stored


def test_contacts_are_masked_in_every_part(make, table):
    rows = [["The price is bad call 13812345678 or li@example.com", "wang@example.com"], ["good", "plain"]] * 20
    path, contacts = table("text,agent", rows), re.compile(r"13812345678|\w+@example\.com")
    assert not contacts.findall(parts(make(path, by="agent")))
    assert len(set(contacts.findall(parts(make(path, by="agent", keep_contacts=True))))) == 3


def test_a_comparison_and_a_gap_in_time(make, table):
    rows = [["bad price", "ours", "2024-01-05"], ["good", "theirs", "2024-01-05"], ["good", "ours", "2025-06-05"]] * 30
    book = opened(make(table("text,brand,date", rows), against="brand=theirs", period="month"))
    compared = records(book["Comparison"], "Theme")
    assert [(row["These reviews"], row["Compared"], row["Remark"]) for row in compared] == [
        (0.5, 0, "worse"),
        (0.5, 0, "new"),
    ]
    periods = [(row["Period"], row["Negative share"]) for row in records(book["Over time"], "Period")]
    assert periods == [("Jan 2024", 1), ("Feb 2024 to May 2025", None), ("Jun 2025", 0)]


def test_opinions_go_on_to_a_further_sheet(make, shop, monkeypatch):
    monkeypatch.setattr(opinions, "MAX_ROWS", 401)
    book = opened(make(shop))
    assert [len(records(book[name], "File")) for name in ("Opinions", "Opinions 2")] == [400, 220]


def test_nothing_scored_and_a_model_with_no_negative_label(make, table, shop, analyzer):
    assert opened(make(table("text", ["系统默认评论"], "none.csv"), lang="zh")).sheetnames == ["要点", "观点明细"]
    analyzer.labels, analyzer.polarities = ("question", "spam", "other"), None
    book = opened(make(shop, by="product"))
    assert book.sheetnames == ["Summary", "Subjects", "Groups", "Over time", "Stars", "Opinions"]
    assert len(book["Over time"]._charts[0].series) == 3
