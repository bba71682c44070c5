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
    expect(reviews.locator("mark")).to_have_text(["delivery was slow"] * 40)  # after an emoji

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


def open_all(page):
    page.get_by_role("button", name="All reviews").click()


def test_search_reads_as_the_model_does_and_marks_its_hits(visit, report, table):
    texts = [
        "😡 It doesn’t work, bad",
        "It DOESN'T fit",
        "doesn&#39;t charge",
        "質量很差",
        "质量很好",
        "ＵＳＢ cafe\u0301",
    ]
    page = visit(report(table("text", texts), "--lang", "en"))
    open_all(page)
    apostrophes, scripts = ["doesn’t", "DOESN'T", "doesn&#39;t"], ["質量", "质量"]
    hits = {"doesn't": apostrophes, "doesn‘t": apostrophes, "质量": scripts, "質量": scripts}
    for query, marked in (hits | {"café usb": ["ＵＳＢ", "cafe\u0301"]}).items():
        page.fill("#reader-search", query)
        expect(page.locator("#reader .hit")).to_have_text(marked)


def test_a_long_review_is_cut_around_its_complaint(visit, report, table):
    filler = " ".join(f"This is 😀 sentence {number}." for number in range(150))
    page = visit(report(table("text,stars", [[f"{filler} The delivery was slow. {filler.upper()}", 5]])))
    expect(page.locator("#stars blockquote")).to_contain_text("The delivery was slow")
    page.locator("#complaints .headline").click()
    text = page.locator("#reader li p")
    expect(text.locator("mark")).to_have_text("delivery was slow")
    assert len(text.inner_text()) < 330
    page.get_by_role("button", name="Show all").click()
    expect(text.locator("mark")).to_have_text("delivery was slow")
    assert len(text.inner_text()) > 1400


def test_a_finding_opens_every_review_that_it_counts(visit, report, shop):
    page = visit(report(shop))
    page.locator("#findings li", has_text="Most complained about").get_by_role("button").click()
    expect(page.locator("#reader-count")).to_have_text("Reviews: 100")  # 60 on price, and 40 on delivery
    expect(page.locator("#reader li:has(mark)")).to_have_count(100)


def test_the_panel_scrolls_by_keyboard_and_closes_on_back(visit, report, shop):
    page = visit(report(shop))
    reader, address = page.locator("#reader"), page.url
    open_all(page)
    page.keyboard.press("PageDown")
    page.wait_for_function("() => document.getElementById('reader-body').scrollTop > 100")
    page.go_back()
    expect(reader).to_be_hidden()
    assert page.url == address
    page.go_forward()
    expect(reader).to_be_visible()
    page.click("#reader-close")
    page.wait_for_function("() => history.state === null")
    page.go_back()  # closing left no step behind
    assert page.url == "about:blank"


def test_the_panel_survives_a_double_click_and_a_drag(visit, report, shop):
    page = visit(report(shop))
    reader = page.locator("#reader")
    for opener in ("#headline button", ".toolbar .action"):  # the backdrop comes to lie on one, the panel on the other
        page.locator(opener).first.dblclick()
        expect(reader).to_be_visible()
        for start, end in [(900, 200), (200, 900)]:
            page.mouse.move(start, 300)
            page.mouse.down()
            page.mouse.move(end, 320)
            page.mouse.up()
            expect(reader).to_be_visible()
        page.mouse.dblclick(200, 180)  # on the backdrop, over a headline figure
        expect(reader).to_be_hidden()


@pytest.fixture
def two_seasons(table):
    """Nothing is negative in February, and fourteen months have no reviews."""
    months = {"2024-01": 10, "2024-02": 0, "2025-05": 12, "2025-06": 11}
    rows = [["bad" if n < bad else "good", f"{month}-{1 + n:02}"] for month, bad in months.items() for n in range(25)]
    return table("text,date", rows)


def test_any_period_opens_by_mouse_and_by_keyboard(visit, report, two_seasons):
    page = visit(report(two_seasons, "--period", "month"))
    title, reviews = page.locator("#reader-title"), page.locator("#reader li")
    click_point(page, "trend", 0, 1)
    expect(title).to_have_text("Feb 2024")
    expect(reviews).to_have_count(25)
    page.keyboard.press("Escape")

    for key in ("Home", "ArrowRight", "ArrowRight", "Enter"):
        page.press('[data-chart="trend"]', key)
    expect(title).to_have_text("May 2025 · Negative")
    expect(reviews).to_have_count(12)
    page.keyboard.press("Escape")

    for key in ("Tab", "Enter", "Tab", "Enter"):  # on to the table, and its first figure
        page.keyboard.press(key)
    expect(title).to_have_text("Jan 2024")
    expect(reviews).to_have_count(25)


def test_a_gap_in_time_shows_as_one(visit, report, two_seasons):
    done = report(two_seasons, "--period", "month")
    assert done.data["charts"]["trend"]["gaps"] == [{"before": 1, "after": 8, "words": ["No reviews", "14 months"]}]
    page = visit(done)
    painted = """canvas => {
        const { scales: { x, y }, ctx, currentDevicePixelRatio: ratio } = Chart.getChart(canvas);
        const line = ctx.getImageData(0, ratio * (y.top + 10), canvas.width, 1).data;
        const starts = [1, 3].map((period) => 4 * Math.round(ratio * x.getPixelForValue(period)));
        return starts.map((start) => line.slice(start, start + 4 * 30).some(Boolean));
    }"""
    assert page.locator('[data-chart="trend"]').evaluate(painted) == [False, True]
    page.get_by_text("Each period’s figures").click()
    expect(page.locator("#periods .gap td")).to_have_text(["Mar 2024 to Apr 2025", "No reviews"])


def test_print_has_the_rings_centre_and_keeps_rows_whole(visit, report, shop):
    page = visit(report(shop, "--by", "product"))
    page.emulate_media(media="print")
    centre, ring = (
        page.locator(f".ring {part}").evaluate("it => +getComputedStyle(it).zIndex") for part in ("p", "canvas")
    )
    assert centre > ring
    rows = page.locator("main :is(tr, li, .topic, figure)")
    assert set(rows.evaluate_all("rows => rows.map((it) => getComputedStyle(it).breakInside)")) == {"avoid"}
    expect(page.locator(".toolbar")).to_be_hidden()


def test_the_contents_lead_to_each_section(visit, report, shop):
    page = visit(report(shop, "--by", "product"))
    expect(page.locator("#trend")).not_to_be_in_viewport()
    page.locator("#contents").get_by_text("Over time").click()
    expect(page.locator("#trend h2")).to_be_in_viewport()


def test_a_report_with_nothing_scored_opens(visit, report, table):
    page = visit(report(table("text,date", [["系统默认评论", "2026-03-01"]]), "--lang", "en"))
    page.get_by_role("button", name="Not scored").click()
    expect(page.locator("#reader li")).to_have_count(1)


def test_the_first_screen_holds_what_to_fix_and_the_harm(visit, report, table):
    texts = ["slow delivery", "bad price", "bad lid"] * 10 + ["good"] * 20 + ["good, but the bad handle burnt me"]
    rows = [[text, 1 + 4 * ("good" in text), f"shop {index % 2}"] for index, text in enumerate(texts)]
    page = visit(report(table("text,stars,shop", rows), "--by", "shop"))
    expect(page.locator("#fix-first li")).to_have_count(3)
    expect(page.locator("#harm")).to_be_in_viewport(ratio=1)
    for button, count in [("#fix-first .headline", 10), ("#fix-first .group", 5), ("#harm button", 1)]:
        page.locator(button).first.click()
        expect(page.locator("#reader li:has(mark)")).to_have_count(count)
        page.click("#reader-close")
