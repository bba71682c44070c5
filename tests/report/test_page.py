import re
from html.parser import HTMLParser
from string import Formatter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian.reporting.render import sample
from baobian.reporting.render.excerpts import excerpt
from baobian.reporting.render.names import MAX_WIDTH, distinct_names, width
from baobian.reporting.render.wording import Wording, percent

MARKUP = "</script><img src=x onerror=alert(1)>\"'<!--{{7*7}}"


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def clicks(report):
    """Each bar's, cell's and point's selection, with the count that the page gives for it."""
    for _, attributes in Elements(report.page).found:
        if "data-show" in attributes:
            yield attributes["data-show"], int(attributes["data-count"])
    for chart in report.data["charts"].values():
        yield from ((point["show"], point["count"]) for line in chart["series"] for point in line["points"])


def held(reviews, selection):
    choices = [set(choice.split("|")) for choice in selection.split()]
    return sum(all(choice & set(tags.split()) for choice in choices) for tags, *_ in reviews)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_click_selects_as_many_reviews_as_it_says(report, shop, language):
    done = report(shop, "--by", "product", "--lang", language)
    reviews, counts = done.data["reviews"], [(show, count) for show, count in clicks(done) if show or count]
    assert len(counts) > 60
    assert [(show, held(reviews, show)) for show, _ in counts] == counts
    assert 'id="sampled"' not in done.page


@pytest.mark.parametrize(("limit", "size"), [("MAX_ROWS", 80), ("MAX_BYTES", 15_000)])
def test_past_a_limit_the_page_keeps_a_sample_and_the_counts_stay(report, shop, monkeypatch, limit, size):
    whole = report(shop, "--by", "product")
    counts = list(clicks(whole))
    monkeypatch.setattr(sample, limit, size)
    sampled = report(shop, "--by", "product")
    reviews = sampled.data["reviews"]
    assert len(reviews) <= 80
    assert f"a sample of {len(reviews)} of the 360 rows" in sampled.page
    assert (sampled.figures, list(clicks(sampled))) == (whole.figures, counts)
    assert all(held(reviews, show) for show, count in counts if count)


def test_users_markup_stays_text(report, table, analyzer):
    def written(words):
        analyzer.labels = (f"negative {words}", "neutral", "positive")
        rows = [[f"bad price {words}", words, 5, "2026-03-01"], [f"{words} good", "plain", 1, "2026-04-01"]]
        done = report(table(["text", words, "stars", "date"], rows), "--by", "2")
        assert done.data["reviews"][0][1] == f"bad price {words}"
        return [(tag, list(attributes)) for tag, attributes in Elements(done.page).found]

    assert written(MARKUP) == written(re.sub("[<>\"']", "%", MARKUP))


def test_controls_do_not_reach_the_terminal(report, table):
    done = report(table("text,shop", [["bad", "a\x1b[2Jb"], ["good", "c"]] * 20), "--by", "shop")
    assert "a\\x1b[2Jb" in done.out


def test_one_input_gives_one_page(report, shop):
    first = report(shop, "--by", "product").page
    assert report(shop, "--by", "product").page == first


def test_the_chinese_page_has_no_english_words(report, table):
    rows = [
        ["快递很慢" if day % 2 else "很好", f"2026-{month:02}-{day:02}"] for month in (1, 4, 7) for day in range(1, 25)
    ]
    done = report(
        table("评论,日期", rows, "甲.csv"), table("评论,日期", rows, "乙.csv"), "--by", "file", "--period", "quarter"
    )
    body = re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", done.page)
    ticks = [tick for chart in done.data["charts"].values() for tick in chart["labels"]]
    assert "2026年2季度" in ticks
    assert set(re.findall("[A-Za-z]+", " ".join([body, *ticks]))) <= {"csv", "baobian", "balanced"}


def test_long_names_that_differ_late_stay_distinct(report, table):
    names = [
        f"{'Quiet inverter air conditioner ' * 3}{size} BTU, {'with remote and kit ' * 3}" for size in (9000, 12000)
    ]
    done = report(table("text,product", [["bad", names[0]], ["good", names[1]]] * 20), "--by", "product")
    sources = sorted({source.split(" · ")[0] for _, _, source, _ in done.data["reviews"]})
    assert ["12000 BTU" in sources[0], "9000 BTU" in sources[1]] == [True, True]
    assert sources[1] in done.out


@settings(derandomize=True, deadline=None)
@given(st.sets(st.lists(st.sampled_from(["a" * 30, "空调" * 9, "b", " ", "…"]), max_size=8).map("".join), max_size=8))
def test_short_names_are_short_and_distinct(names):
    short = distinct_names(names)
    assert len(set(short.values())) == len(names)
    assert all(width(name) <= MAX_WIDTH + len(" (8)") for name in short.values())


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 280), st.integers(1, 20)), max_size=5), st.integers(100, 320))
def test_an_excerpt_keeps_each_spans_words(starts_and_lengths, limit):
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 300)))
    spans = [(start, start + length) for start, length in starts_and_lengths]
    cut = excerpt(text, spans, limit)
    assert [cut.text[slice(*span)] for span in cut.spans] == [text[slice(*span)] for span in spans]
    assert len(cut.text.replace("…", "")) <= limit
    assert all(piece in text for piece in cut.text.split("…"))


def test_the_languages_have_the_same_keys_and_figures():
    def figures(language):
        return {
            (section, key): {re.sub(r"\..*", "", field) for _, field, _, _ in Formatter().parse(str(text)) if field}
            for section, texts in Wording(language).sections.items()
            for key, text in texts.items()
        }

    assert figures("zh") == figures("en")


def test_a_few_reviews_are_never_rounded_to_none():
    shares = [0, 0.0002, 0.004, 0.0996, 0.25, 0.996, 0.9999, 1, None]
    assert list(map(percent, shares)) == ["0%", "<0.1%", "0.4%", "10%", "25%", "99.6%", ">99.9%", "100%", "–"]
