"""The page in headless Chromium. Every test also fails on a console message, a script error, an alert or a request."""

import pytest

from tests.browsing import expect

pytestmark = pytest.mark.browser


@pytest.fixture
def visit(browser):
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)

    def visit(report, width=1200):
        address = report.path.as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(address)
        return page

    yield visit
    page.close()
    assert faults == []


def click_point(page, chart, dataset, index):
    canvas = page.locator(f'[data-chart="{chart}"]')
    centre = "(canvas, [d, i]) => Chart.getChart(canvas).getDatasetMeta(d).data[i].getCenterPoint()"
    canvas.click(position=canvas.evaluate(centre, [dataset, index]))


def test_a_bar_shows_its_reviews_and_they_can_be_searched(visit, report, shop):
    page = visit(report(shop))
    page.locator("#complaints .headline", has_text="Delivery").click()
    reviews = page.locator("#reader li")
    expect(reviews).to_have_count(40)
    expect(reviews.locator("mark")).to_have_text(["The delivery was slow"] * 40)  # after an emoji

    page.fill("#reader-search", "ORDER 541")
    expect(reviews).to_have_count(1)
    expect(page.locator("#reader-count")).to_have_text("Reviews: 40 · matching: 1")
    page.fill("#reader-search", "(")
    expect(page.get_by_text("No review matches.")).to_be_visible()
    page.keyboard.press("Escape")  # the first empties the search box
    expect(reviews).to_have_count(40)
    page.keyboard.press("Escape")
    expect(page.locator("#reader")).to_be_hidden()


def test_cells_and_charts_show_their_reviews(visit, report, shop):
    page = visit(report(shop, "--by", "product", "--lang", "zh"))
    steps = [
        (page.locator("#grid .outlined button").click, 60),
        (page.locator("#stars .outlined button").click, 6),
        (lambda: click_point(page, "verdicts", 0, 0), 100),
        (lambda: click_point(page, "balance", 0, 1), 40),
        (lambda: click_point(page, "trend", 0, 4), 30),
    ]
    for click, count in steps:
        click()
        expect(page.locator("#reader-count")).to_have_text(f"共 {count} 条")
        expect(page.locator("#reader li")).to_have_count(count)
        page.click("#reader-close")


def test_a_long_list_comes_a_page_at_a_time(visit, report, shop):
    page = visit(report(shop))
    page.get_by_role("button", name="All reviews").click()
    for count in (100, 200, 300):
        expect(page.locator("#reader li")).to_have_count(count)
        page.click("#reader-more")
    expect(page.locator("#reader li")).to_have_count(360)
    expect(page.locator("#reader-more")).to_be_hidden()


def test_markup_is_shown_as_text_and_fits_a_phone(visit, report, table):
    markup = "</script><img src=x onerror=alert(1)>" + "w" * 200
    rows = [[f"bad price {markup}", markup, 5, "2026-03-01"], ["slow delivery", "b", 1, "2026-04-01"]]
    page = visit(report(table(["text", markup, "stars", "date"], rows), "--by", "2"), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("#groups .stack button").first.click()
    expect(page.locator("#reader li p")).to_have_text(f"bad price {markup}")
    expect(page.locator("img")).to_have_count(0)


def test_a_report_with_nothing_scored_opens(visit, report, table):
    page = visit(report(table("text,date", [["系统默认评论", "2026-03-01"]]), "--lang", "en"))
    page.get_by_role("button", name="Not scored").click()
    expect(page.locator("#reader li")).to_have_count(1)
