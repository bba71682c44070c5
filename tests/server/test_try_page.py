import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_the_page_marks_words_and_keeps_markup_as_text(browser, server):
    page, faults = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(str(fault)))
    page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
    page.goto(server.url)
    text = "😡 The delivery was awful <img src=x onerror=alert(1)>"
    page.fill("#text", text)
    page.click("button")
    expect(page.locator("#verdict")).to_contain_text("negative", timeout=60_000)
    expect(page.locator("#words")).to_have_text(text)
    expect(page.locator("#words mark", has_text="awful")).to_have_text("awful")
    expect(page.locator("#aspects")).to_contain_text("delivery: negative")
    page.close()
    assert faults == []
