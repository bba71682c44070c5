"""What to fix first, and reports of harm, as each form of the report tells them."""

from io import BytesIO

import pytest
from openpyxl import load_workbook

import baobian
from baobian.reporting.aggregate import aggregate
from baobian.reporting.annotate import annotate
from baobian.reporting.read import ExportOptions, read_export
from baobian.reporting.render import sample
from baobian.reviews import LabelSet

CONTENT, DEAR, LATE = "good", "good, but the price is bad", "slow delivery"
BURN = "good price, but the bad handle burnt me. Call 13812345678"


def ranked(done):
    return [(it["aspect"], it["impact"]["measure"]) for it in done.figures["fix_first"]]


def rated(content, dear, late):
    return [[CONTENT, content]] * 50 + [[DEAR, dear]] * 30 + [[LATE, late]] * 20


def test_a_rarer_complaint_that_costs_more_comes_first(report, table):
    done = report(table("text,stars", rated(5, 4, 1)))
    assert list(done.counted("complaints")) == ["price", "delivery"]
    assert ranked(done) == [("delivery", "stars"), ("price", "stars")]
    assert [it["impact"]["value"] for it in done.figures["complaints"]] == pytest.approx([0.3, 0.8], abs=0.02)
    assert "Fix first, by what the mean rating would regain: Delivery (+0.7" in done.out


def test_the_gain_is_of_the_whole_mean_whatever_else_is_rated(report, table):
    """Blank reviews are in the mean, and venting does not pass for content."""
    done = report(table("text,stars", rated(5, 4, 1) + [["", 5]] * 60 + [["bad", 1]] * 40))
    assert [it["impact"]["value"] for it in done.figures["fix_first"]] == pytest.approx([0.4, 0.15], abs=0.01)


@pytest.mark.parametrize("stars", [("", "", ""), (5, 5, 5), (1, 1, 1), (1, 2, 5), (5, "", "")])
def test_stars_that_tell_nothing_give_way_to_verdicts(report, table, stars):
    done = report(table("text,stars", rated(*stars)))
    assert ranked(done) == [("delivery", "verdicts")]
    assert "Fix first, by their part in the negative reviews: Delivery (100%" in done.out


def test_a_negative_review_is_shared_among_its_complaints(report, table):
    done = report(table("text", [LATE] * 10 + ["slow delivery, bad price"] * 8 + ["bad"] * 2 + ["good price"] * 5))
    assert [it["impact"]["value"] for it in done.figures["fix_first"]] == [0.7, 0.2]
    assert done.figures["praise"][0]["impact"]["value"] == 1


def test_one_negative_review_puts_nothing_first(report, table):
    done = report(table("text", [DEAR] * 30 + ["bad price"]))
    assert (done.counted("complaints"), done.figures["fix_first"]) == ({"price": 31}, [])


def test_the_quote_is_typical_of_its_theme(shop, analyzer, aspect_file):
    export = read_export([shop], ExportOptions(), LabelSet(analyzer.labels, analyzer.polarities))
    rows = annotate(export, analyzer, aspect_set=aspect_file)
    chosen = aggregate(rows).fix_first[0].quote.row
    rows.opinions.vectors[rows.mentions.id[export.row[rows.mentions.review] == chosen]] *= -1
    assert aggregate(rows).fix_first[0].quote.row != chosen


def test_each_has_its_count_trend_worst_group_and_quote(report, shop):
    done = report(shop, "--by", "product")
    price, delivery = done.figures["fix_first"]
    assert (price["reviews"]["count"], price["trend"]["kind"], delivery["trend"]["kind"]) == (60, "steady", "worse")
    assert (price["worst_group"]["name"], price["worst_group"]["real"]) == ("kettle", True)
    assert not delivery["worst_group"]["real"]
    assert "The delivery was slow" in delivery["quote"]["text"]
    card = done.page.split('id="fix-first"')[1].split("</section>")[0]
    for words in ("60 reviews, 17% of all", "Rising: 0% → 33% from May 2026", "Worst in “kettle”: 50%", "by chance"):
        assert words in card


def test_a_costly_complaint_is_quoted_however_many_are_commoner(report, table):
    mild = ["delivery", "price", "battery", "screen", "lid", "zipper", "service", "quality"]
    rows = [[f"good, but bad {term}", 5] for term in mild] * 12 + [["bad handle", 1]] * 10 + [[CONTENT, 5]] * 40
    done = report(table("text,stars", rows))
    assert done.figures["complaints"][-1]["quotes"][0] == done.figures["fix_first"][0]["quote"]


def test_a_handful_of_reviews_is_not_ranked_but_its_harm_is_told(report, table):
    done = report(table("text", [LATE, LATE, BURN]))
    assert (done.figures["fix_first"], len(done.figures["harm"])) == ([], 1)


def test_one_report_of_harm_under_five_stars_is_listed_and_kept_in_the_page(report, table, monkeypatch):
    monkeypatch.setattr(sample, "MAX_ROWS", 20)
    denied = ["a good handle that does not burn", "my old one was bad and caught fire"]
    rows = rated(5, 4, 1) + [[text, 5] for text in [BURN, "bad burn, bad fire", *denied]]
    done = report(table("text,stars", rows))
    assert [(it["quote"]["row"], it["stars"]) for it in done.figures["harm"]] == [(102, 5), (103, 5)]
    assert "Possible harm, in 2 reviews: “good price, but the bad handle burnt me. Call •" in done.out
    assert "13812345678" not in done.page + done.out + str(done.figures)
    assert sum("harm" in tags.split() and "harm" in spans for tags, _, _, spans in done.data["reviews"]) == 2


def test_no_harm_is_no_section(report, shop):
    done = report(shop)
    assert done.figures["harm"] == []
    assert 'id="harm"' not in done.page


@pytest.mark.parametrize(("lang", "names"), [("en", ["Fix first", "Possible harm"]), ("zh", ["优先解决", "疑似损害"])])
def test_the_workbook_has_both(table, aspect_file, lang, names):
    report = baobian.report(table("text,stars", [*rated(5, 4, 1), ["=bad fire", 5]]), aspect_set=aspect_file, lang=lang)
    workbook = load_workbook(BytesIO(report.to_xlsx()))
    assert workbook.sheetnames[1:3] == names
    first = report.to_dict()["fix_first"][0]
    assert (first["name"], *list(first["impact"].values())[1:], 20, LATE) in workbook[names[0]].values
    assert [cell.data_type for cell in workbook[names[1]]["A"] if cell.value == "=bad fire"] == ["s"]
