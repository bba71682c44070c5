"""Themes in the report: found, kept in a file, edited without a model, and corrected."""

import csv
import random
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import baobian
from baobian.reporting import storage
from baobian.reporting.aggregate import aggregate
from baobian.reporting.annotate import annotate
from baobian.reporting.read import ExportOptions, read_export
from baobian.reporting.render.tags import Tags
from baobian.reviews import LabelSet
from baobian.themes import add, discovery, hide, issues, merge, rename

FORMAT_1 = Path(__file__).parents[1] / "themes" / "formats" / "1.toml"
MARCH = [
    *["The lid is bad"] * 6,
    *["The lid is slow, bad lid."] * 3,
    *["The delivery was slow", "快递太慢"] * 3,
    *["bad handle"] * 4,
    *["bad price"] * 2,
    *["bad"] * 2,
    *["good lid", "good"] * 10,
]
APRIL = [*["slow lid"] * 3, *["bad zipper"] * 5, "bad handle", *["good"] * 30]
FOUND = {"lid": 9, "delivery": 6, "handle": 4, "price": 2}


def figures(texts, **options):
    return baobian.report(pd.DataFrame({"text": texts}), **options).to_dict()


def counts(themes, name="aspect"):
    return {theme[name]: theme["reviews"]["count"] for theme in themes}


def complaints(rows):
    return {topic.name: topic.reviews.count for topic in aggregate(rows).complaints}


@pytest.fixture
def annotated(analyzer):
    def annotated(texts, **options):
        labels = LabelSet(analyzer.labels, analyzer.polarities)
        return annotate(read_export([pd.DataFrame({"text": texts})], ExportOptions(), labels), analyzer, **options)

    return annotated


def test_themes_come_from_the_file_with_their_issues():
    found = figures(MARCH)
    assert counts(found["complaints"]) == FOUND
    assert counts(found["praise"], "name") == {"Lid": 10}
    assert sorted(counts(found["complaints"][0]["issues"], "name").values()) == [3, 9]
    assert (found["unexplained"]["reviews"]["count"], found["coverage"]["count"], found["coverage"]["total"]) == (
        2,
        21,
        23,
    )


def test_an_issue_opens_its_reviews(annotated):
    summary = aggregate(annotated(MARCH))
    slow = summary.complaints[0].issues[1]
    assert slow.name == "Lid is slow"
    assert set(summary.rows.export.text[Tags(summary).select(Tags.issue(slow))]) == {"The lid is slow, bad lid."}


def test_only_an_aspect_that_fits_lends_its_names():
    assert list(counts(figures(MARCH, lang="zh")["complaints"], "name")) == ["Lid", "配送", "Handle", "价格"]


def test_the_order_of_the_rows_is_no_matter(annotated, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_COMPLAINTS", 12)
    texts = [f"{text} {number}" for number, text in enumerate(MARCH)]
    first, second = annotated(texts), annotated(random.Random(0).sample(texts, len(texts)))
    assert (first.topics, first.issues, complaints(first)) == (second.topics, second.issues, complaints(second))


def test_counts_stay_exact_past_the_sample(monkeypatch):
    monkeypatch.setattr(discovery, "MAX_COMPLAINTS", 100)
    monkeypatch.setattr(issues, "MAX_SAMPLE", 30)
    found = figures([f"{text} {number}" for number, text in enumerate(MARCH * 20)])["complaints"]
    assert counts(found) == {key: 20 * count for key, count in FOUND.items()}
    assert found[0]["issues"][0]["reviews"]["count"] == 180


def test_another_product_is_not_blamed_on_ours():
    assert figures(["good lid; my old battery was bad"] * 3)["complaints"] == []


def test_low_coverage_is_in_the_headline():
    said = {it["kind"]: it["text"] for it in figures(["bad"] * 15 + ["bad lid"] * 5)["findings"]}
    assert said["low_coverage"].startswith("The themes cover only 25% of the negative reviews (5 of 20).")
    assert "low_coverage" not in [it["kind"] for it in figures(MARCH)["findings"]]


def test_a_users_set_is_obeyed_and_what_it_misses_is_found(tmp_path):
    (path := tmp_path / "set.toml").write_text('[aspects]\nparts = ["lid", "handle"]')
    assert counts(figures(MARCH, aspect_set=path)["complaints"]) == {"parts": 13, "delivery": 6, "price": 2}


def test_saved_themes_give_the_same_report_and_show_what_is_new(baobian, table, tmp_path):
    saved = tmp_path / "themes.toml"
    assert baobian("report", table("text", MARCH), "-o", tmp_path / "a.html", "--save-themes", saved).status == 0
    assert figures(MARCH, themes=saved) == figures(MARCH)
    done = baobian("report", table("text", APRIL), "-o", tmp_path / "b.html", "--themes", saved)
    assert "Complaints that the earlier themes did not have: Zipper (5 reviews, 13%)." in done.out
    found = figures(APRIL, themes=saved)["complaints"]
    assert [(it["aspect"], it["new"]) for it in found] == [("zipper", True), ("lid", False), ("handle", False)]


def test_a_file_renames_merges_hides_and_adds():
    found = figures(MARCH, themes=FORMAT_1)
    assert counts(found["complaints"], "name") == {"Parts": 13, "Getting it here": 6}
    assert found["unexplained"]["reviews"]["count"] == 4


def test_a_themes_file_is_never_replaced_by_its_own_run(tmp_path):
    (path := tmp_path / "themes.toml").write_text("[themes.lid]")
    with pytest.raises(baobian.BaobianError, match="also an input"):
        figures(MARCH, themes=path, save_themes=path, force=True)


def test_no_contact_detail_reaches_a_name_or_the_themes_file(tmp_path):
    found = figures(["lid 13812345678 bad"] * 3, save_themes=tmp_path / "themes.toml")
    assert found["complaints"][0]["issues"]
    assert "13812345678" not in str(found) + (tmp_path / "themes.toml").read_text(encoding="utf-8")


def test_score_adds_each_rows_themes_and_their_words():
    texts = ["The lid is bad, bad handle, good delivery, slow courier", "bad price", ""]
    scored = baobian.score(pd.DataFrame({"text": texts}), themes=FORMAT_1).iloc[:, -4:]
    assert scored.iloc[0].to_dict() == {
        "complaint_themes": "Parts; Getting it here",
        "complaint_words": "lid is bad / bad handle; slow courier",
        "praise_themes": "Getting it here",
        "praise_words": "good delivery",
    }
    assert scored.iloc[1:].isna().all(axis=None)


def test_stored_rows_are_edited_without_a_model(annotated, analyzer):
    rows = storage.loads(storage.dumps(annotated(MARCH)))
    themes = hide(merge(rename(rows.topics, "lid", "Parts"), "handle", "lid"), "price")
    themes = add(themes, "Stiff", ["lid slow"], analyzer.reader.embed)
    edited = storage.loads(storage.dumps(rows.with_themes(themes)))
    assert complaints(edited) == {"Parts": 13, "Delivery": 6, "Stiff": 3}
    assert edited.with_themes(themes).issues == edited.issues
    assert complaints(edited.with_themes(merge(hide(themes, "price", False), "handle", None)))["Handle"] == 4
    with pytest.raises(baobian.BaobianError, match="into itself"):
        merge(themes, "lid", "handle")


def test_a_moved_opinion_stays_where_it_was_put(annotated, analyzer):
    rows = annotated(MARCH).moved({0: "price", 1: None})
    assert complaints(rows) == {"Lid": 7, "Delivery": 6, "Handle": 4, "Price": 3}
    rows = rows.with_themes(add(rows.topics, "Cover", ["lid"], analyzer.reader.embed))
    assert complaints(annotated(["good"], earlier=rows)) == {"Cover": 7, "Delivery": 6, "Handle": 4, "Price": 3}


@pytest.fixture
def first_words_are_terms(analyzer, monkeypatch):
    read = analyzer.reader._read

    def with_terms(text):
        reading, term = read(text), {"term_start": 0, "term_end": text.index(" ")}
        return replace(
            reading, findings=tuple(replace(it, opinion=replace(it.opinion, **term)) for it in reading.findings)
        )

    monkeypatch.setattr(analyzer.reader, "_read", with_terms)


def test_a_name_is_no_mood_and_not_the_product(first_words_are_terms):
    found = figures(["kettle sadly bad"] * 6 + ["kettle lid sadly bad"] * 4)
    assert counts(found["complaints"]) == {"lid": 4}


def test_half_of_the_products_name_is_no_theme_name(first_words_are_terms):
    found = figures(["Kettlemate good"] * 20 + ["mate lid bad"] * 4)
    assert counts(found["complaints"]) == {"lid": 4}


def test_an_unknown_term_that_is_only_blamed_is_not_the_product(first_words_are_terms):
    found = figures(["kettle is good"] * 6 + ["kettle is bad"] * 3 + ["AI is bad"] * 5)
    assert counts(found["complaints"], "name") == {"AI": 5}


def test_earlier_rows_keep_their_themes_and_edits(annotated):
    march = annotated(MARCH)
    both = annotated(APRIL, earlier=march.with_themes(merge(rename(march.topics, "lid", "Parts"), "handle", "lid")))
    assert complaints(both) == {"Parts": 17, "Delivery": 6, "Zipper": 5, "Price": 2}
    assert [theme.key for theme in both.topics if theme.new] == ["zipper"]


@pytest.mark.parametrize("named", [False, True])
def test_corrected_aspect_cells_are_obeyed(table, tmp_path, aspect_file, named):
    options, scored = {"aspect_set": aspect_file if named else None}, tmp_path / "scored.csv"
    baobian.score(table("text", ["slow delivery, bad courier."] * 5 + ["bad lid"] * 3), scored, aspects=True, **options)

    def found():
        figures = baobian.report(scored, **options).to_dict()
        return counts(figures["complaints"]), counts(figures["praise"])

    assert found() == ({"delivery": 5, "lid": 3}, {})
    rows = list(csv.DictReader(scored.read_text(encoding="utf-8-sig").splitlines()))
    rows[0]["aspect_delivery"], rows[1]["aspect_delivery"], rows[7]["aspect_price"] = "Positive", "", "负面"
    table(list(rows[0]), [row.values() for row in rows], "scored.csv")
    assert found() == ({"delivery": 3, "lid": 3, "price": 1}, {"delivery": 1})


def test_a_doubtful_complaint_in_praise_counts_if_it_names_its_theme_and_its_side_is_sure(analyzer, monkeypatch):
    read = analyzer.reader._read

    def doubting_praise(text):
        reading, certainty = read(text), 0.5 if text.startswith("good") else 1
        return replace(reading, findings=tuple(replace(it, certainty=certainty) for it in reading.findings))

    monkeypatch.setattr(analyzer.reader, "_read", doubting_praise)
    texts = ["the lid is bad"] * 4 + ["good, but the lid is bad", "good, but maybe the lid is bad"]
    assert counts(figures(texts)["complaints"]) == {"lid": 5}


def test_merged_themes_share_an_issue_that_has_one_name(annotated):
    rows = annotated(["bad lid"] * 4 + ["bad handle"] * 3)
    rows = replace(rows, issues=("Broken", "broken"))
    (parts,) = aggregate(rows.with_themes(merge(rows.topics, "handle", "lid"))).complaints
    assert [(issue.name.lower(), issue.reviews.count) for issue in parts.issues] == [("broken", 7)]
