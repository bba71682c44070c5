"""The main ways through, in headless Chromium. Each also fails on a script error, an alert or an outside request."""

import re
import threading

import pytest
import uvicorn

from baobian.app.server import create_app
from baobian.server.listening import listen
from tests.app.using import TOKEN, shop, table
from tests.browsing import expect

pytestmark = pytest.mark.browser

NEGATIVE = "#headline [data-show=negative] small"


@pytest.fixture
def origin(workspace):
    server = uvicorn.Server(
        uvicorn.Config(create_app(workspace, TOKEN), log_level="warning", lifespan="off", ws="none")
    )
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def visit(browser, origin):
    contexts, faults = [], []

    def visit(path="/", locale="en-GB"):
        contexts.append(browser.new_context(locale=locale))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        for event in ("pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on("console", lambda line: re.search("status of 4(09|22)", line.text) or faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(f"{origin}{path}?token={TOKEN}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def drop(page, name, content):
    make = "([name, bytes]) => { const held = new DataTransfer(); held.items.add(new File([new Uint8Array(bytes)], name)); return held; }"  # noqa: E501
    page.dispatch_event(".drop", "drop", {"dataTransfer": page.evaluate_handle(make, [name, list(content)])})


def test_the_example_is_one_click_away_in_the_browsers_language(visit):
    page = visit(locale="zh-CN")
    page.get_by_role("button", name="试试示例").click()
    page.wait_for_selector("#findings")
    expect(page.locator("#findings h2")).to_have_text("要点")
    page.get_by_role("button", name="English").click()
    expect(page.locator("#findings h2")).to_have_text("What matters most")


def test_a_dropped_file_is_one_click_from_its_report_and_survives_a_reload(visit, analyzer):
    page = visit()
    drop(page, "wrong.pdf", b"%PDF-1.7")
    expect(page.get_by_role("alert")).to_contain_text("wrong.pdf is a document")
    drop(page, "shop.csv", shop(range(1, 5)))
    analyzer.proceed.clear()
    page.get_by_role("button", name="Make the report").click()
    expect(page.locator("#status")).to_have_text("Starting on 120 reviews…")
    page.reload()
    expect(page.locator("#status")).to_have_text("Starting on 120 reviews…")
    analyzer.proceed.set()
    expect(page.locator(NEGATIVE)).to_have_text("20 reviews")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    assert download.value.suggested_filename == "shop report.html"


def test_questions_are_answered_on_the_screen(visit):
    page = visit()
    drop(page, "a.csv", table("comment,review,date", [["It is good", "It is bad", "01/03/2026"]]))
    expect(page.locator("#run")).to_be_disabled()
    page.get_by_role("checkbox", name="review").check()
    page.get_by_label("How are these dates written?").select_option("mdy")
    expect(page.locator(".choices header")).to_contain_text("3 Jan 2026")
    page.locator("#run").click()
    expect(page.locator("#findings")).to_contain_text("1 negative")


def test_the_address_holds_the_view_and_back_works(visit, project):
    page = visit(project)
    page.locator("#filters").get_by_label("From").fill("2026-03-01")
    expect(page.locator(NEGATIVE)).to_have_text("10 reviews")
    page.locator("#group").select_option(label="kettle")
    expect(page.locator(".summary")).to_contain_text("20 of 120")
    page.locator("#complaints .headline", has_text="Price").click()
    expect(page.locator("#reader li")).to_have_count(10)
    page.go_back()
    expect(page.locator("#reader")).to_be_hidden()
    page.go_back()
    expect(page.locator(".summary")).to_contain_text("60 of 120")
    expect(page.locator("#group")).to_have_value("")
    page.locator("#all").click()
    expect(page.locator("#reader li")).to_have_count(50)
    page.reload()
    page.locator("#reader-more").click()
    expect(page.locator("#reader li")).to_have_count(60)


def test_a_verdict_is_changed_and_undone_and_a_stale_tab_is_told(visit, project):
    page, stale = visit(project), visit(project)
    for each in (page, stale):
        each.locator("#complaints .headline", has_text="Price").click()
        each.wait_for_selector("#reader li")
    review, old = (each.locator("#reader li").first for each in (page, stale))
    review.get_by_role("button", name="Positive").click()
    expect(page.locator(NEGATIVE)).to_have_text("19 reviews")
    old.get_by_role("button", name="Neutral").click()
    expect(stale.get_by_role("alert")).to_contain_text("another tab")
    expect(old.get_by_role("button", pressed=True)).to_have_text("Positive")
    review.get_by_role("button", name="Undo").click()
    expect(page.locator(NEGATIVE)).to_have_text("20 reviews")
    page.keyboard.press("Escape")
    expect(page.locator(":focus")).to_have_attribute("data-show", re.compile(r"negative\d"))
    page.get_by_role("link", name="Changes").click()
    page.get_by_role("button", name="Redo").click()
    expect(page.get_by_role("button", name="Undo")).to_be_focused()


def test_the_queue_is_answered_by_keyboard(visit, session):
    project = session.add(table("text", ["maybe bad", "good", "So good"]))
    second, third = sorted(["So good", "good"], key=lambda text: text not in session.words(f"{project}/queue", skip=0))
    page = visit(f"{project}/queue")
    for key, text in [("3", second), ("s", third), ("u", second), ("u", "maybe bad"), ("2", second)]:
        page.keyboard.press(key)
        expect(page.locator("#text")).to_have_text(text)
    assert [session.count(project, show) for show in ("negative", "neither", "positive")] == [0, 1, 2]


def test_the_model_learns_from_the_queue_and_unlearns(visit, session, analyzer):
    analyzer.confidence = 0.6
    project = session.add(table("text", [f"{said} {number}" for number in range(20) for said in ("refund", "fine")]))
    page = visit(f"{project}/queue")
    expect(page.locator("#learn")).to_be_disabled()
    for answered in range(1, 21):
        page.keyboard.press("1" if "refund" in page.locator("#text").inner_text() else "2")
        expect(page.locator("#tally")).to_contain_text(f"{answered} checked")
    page.get_by_role("button", name="Learn from my corrections").click()
    expect(page.locator("#learnt")).to_contain_text("The report now uses the new model")
    assert session.count(project, "negative") == 20
    page.keyboard.press("u")
    expect(page.locator("#download-model")).to_have_count(0)
    assert session.count(project, "negative") < 20


def test_next_month_is_added_and_the_project_deleted(visit, project, workspace):
    page = visit(f"{project}/files")
    page.locator("#upload").set_input_files({"name": "may.csv", "mimeType": "text/csv", "buffer": shop([4, 5])})
    page.get_by_role("button", name="Add to the report").click()
    page.get_by_role("button", name="New: Delivery").click()
    expect(page.locator(".summary")).to_contain_text("15 of 150")
    page.locator(".brand").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete the project").click()
    expect(page.locator(".steps")).to_be_visible()
    assert workspace.projects() == []


def test_reviews_headers_and_names_stay_text(visit):
    markup = "\"'></script><img src=x onerror=alert(1)>"
    page = visit()
    drop(
        page,
        f"{markup}.csv",
        table(f"text,{markup}", [[f"bad price {n} {markup}", markup + "ab"[n % 2]] for n in range(8)]),
    )
    page.locator("#run").click()
    page.locator("#all").click()
    page.locator("#reader li").first.get_by_role("button", name="Neutral").click()
    expect(page.locator("#reader li").first).to_contain_text(markup)
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#reader")).to_be_hidden()
    for link in ("#tab-queue", "#tab-changes", "#tab-files", ".brand"):
        page.locator(link).click()
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("img")).to_have_count(1)  # the logo


def test_a_complaint_is_moved_and_dismissed_by_keyboard(visit, session):
    page = visit(session.add(shop([4, 5])))
    counts = page.locator("#complaints .topic:not(.unexplained) .headline .figure > small:first-child")
    page.locator("#fix-first .headline", has_text="Price").press("Enter")
    review = page.locator("#reader li").first
    menu = review.get_by_label("The theme of “price is bad”")
    menu.press("ArrowUp")
    expect(counts).to_have_text(["11 reviews", "9 reviews"])
    expect(menu).to_be_focused()
    menu.press("End")
    expect(counts).to_have_text(["10 reviews", "9 reviews"])
    expect(menu.locator(":checked")).to_have_text("Not a complaint")
    for expected in (["11 reviews", "9 reviews"], ["10 reviews", "10 reviews"]):
        review.get_by_role("button", name="Undo").press("Enter")
        expect(counts).to_have_text(expected)
    expect(menu).to_have_value("price")
    expect(menu).to_be_focused()


def test_themes_are_renamed_merged_hidden_and_added_by_keyboard(visit, session):
    project = session.add(shop([4, 5]))
    session.add(table("text", ["My zipper is bad"]), "june.csv", project)
    page = visit(f"{project}/themes")
    names, markup = page.locator("#shown li a"), "<img src=x onerror=alert(1)>"

    def press(theme, button):
        page.get_by_role("group", name=theme).get_by_role("button", name=button).press("Enter")

    press("Price", "Rename")
    page.keyboard.type("delivery\n")
    expect(page.get_by_role("alert")).to_contain_text("already a theme")
    page.keyboard.press("Control+A")
    page.keyboard.type(f"{markup}\n")
    expect(names).to_have_text(["Delivery", markup])
    press("Delivery", "Merge")
    for key in ("ArrowDown", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#shown li")).to_contain_text(["20 complaints"])
    expect(page.locator(":focus")).to_have_text("Separate")
    page.locator("#undo").press("Enter")
    press("Delivery", "Hide")
    expect(page.locator(":focus")).to_have_text("Show")
    page.locator("#add").press("Enter")
    for typed, key in (("Fastener", "Tab"), ("a bad zipper", "Tab"), ("", "Tab"), ("", "Enter")):
        page.keyboard.type(typed)
        page.keyboard.press(key)
    expect(names).to_have_text([markup, "Fastener"])
    with page.expect_download() as download:
        page.locator("#download-themes").press("Enter")
    assert download.value.suggested_filename == "reviews themes.toml"
    names.last.press("Enter")
    expect(page.locator(".summary")).to_contain_text("1 of 61")


def test_an_issue_and_harm_open_their_reviews(visit, session):
    page = visit(session.add(table("text", ["The lid is bad", "A bad lid", "The bad battery caught fire", "good"])))
    for button, reviews in (("#complaints .issues button", 2), ("#harm .link", 1)):
        page.locator(button).click()
        expect(page.locator("#reader li")).to_have_count(reviews)
        page.keyboard.press("Escape")
        expect(page.locator("#reader")).to_be_hidden()
