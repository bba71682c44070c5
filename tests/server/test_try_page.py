import pytest

from tests.browsing import expect

pytestmark = pytest.mark.browser


def test_the_page_marks_words_and_keeps_markup_as_text(browser, server):
    page, faults = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(str(fault)))
    page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
    page.goto(server.url)
    text = "😡 The delivery was awful <img src=x onerror=alert(1)>"
    page.fill("#text", text)
    page.click("#submit")
    expect(page.locator("#verdict")).to_contain_text("negative", timeout=60_000)
    expect(page.locator("#words")).to_have_text(text)
    expect(page.locator("#words mark", has_text="awful")).to_have_text("awful")
    expect(page.locator("#aspects")).to_contain_text("delivery: negative")
    page.close()
    assert faults == []


def answer(label, *flags):
    return {"results": [{"label": label, "flags": flags, "probabilities": {}, "spans": [], "aspects": []}]}


@pytest.fixture
def page(browser, server):
    """A Chinese browser's page. Its requests wait in `page.held` for the test to answer them."""
    page = browser.new_page(locale="zh-CN")
    page.held = []
    page.route("**/v1/analyze", lambda route: page.held.append(route))
    page.goto(server.url)
    yield page
    page.close()


def submit(page, text):
    count = len(page.held)
    page.fill("#text", text)
    page.click("#submit")
    while len(page.held) == count:
        page.wait_for_timeout(10)
    return page.held[-1]


def test_a_slow_answer_never_replaces_a_newer_one(page):
    slow, quick = submit(page, "first"), submit(page, "second")
    quick.fulfill(json=answer("positive"))
    expect(page.locator("#verdict")).to_have_text("正面")
    slow.fulfill(json=answer("negative"))
    page.wait_for_timeout(300)
    assert page.inner_text("#verdict") == "正面"


def test_flags_are_plain_words_in_either_language(page):
    submit(page, "Sehr gut").fulfill(json=answer(None, "unsupported_language"))
    expect(page.locator("#note")).to_contain_text("没有学过这种语言")
    page.click("#language")
    expect(page.locator("#verdict")).to_have_text("Not scored")
    expect(page.locator("#note")).to_contain_text("was not trained on")
    assert page.input_value("#text") == "Sehr gut"
    phrases = "(say) => [say, say.flags, say.failures].flatMap(Object.keys)"
    english, chinese = page.evaluate(f"Object.values(WORDING).map({phrases})")
    assert english == chinese


@pytest.mark.parametrize(
    ("status", "words"), [(401, "密钥"), (413, "太长"), (429, "正忙"), (502, "未能"), (0, "连接不上")]
)
def test_failures_are_plain_words(page, status, words):
    route = submit(page, "good")
    if status:
        route.fulfill(status=status, body="<html>")
    else:
        route.abort()
    expect(page.locator("#note")).to_contain_text(words)
    assert page.is_visible("#key") == (status == 401)
