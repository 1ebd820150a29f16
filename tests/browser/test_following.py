"""An open page keeps up with a folder, and disturbs nobody."""

import pytest
from playwright.sync_api import expect

from dgm.web import deck
from tests.browser.driving import click, point_in_chart, settle
from tests.feeds import write_weeks
from tests.support import Gate, wait_until

LINK = "?data=file-feed&actor=A0&period=week"


@pytest.fixture
def feed(tmp_path):
    folder = write_weeks(tmp_path / "feed", range(20))
    with (gate := Gate(tmp_path)).serving(folder, DGM_HOME=tmp_path / "home") as server:
        server.gate, server.add = gate, lambda number: write_weeks(folder, [number])
        yield server


def test_the_page_updates_itself_under_a_user_at_work(visit, feed):
    page = visit(feed.url + LINK)
    click(page, "Last 12 weeks")
    click(page, "Latest week")
    link, credit = page.url, page.locator("#credit")
    assert "last=12&at=latest" in link
    page.locator("#search").press_sequentially("A")
    page.evaluate("scrollTo(0, 20)")
    where = "[scrollY, history.length, document.activeElement.id, document.activeElement.value]"
    before = page.evaluate(where)

    fit = feed.gate.hold("estimate")
    feed.add(20)
    expect(page.locator("#updating")).to_contain_text("Fitting new data")
    expect(credit).to_contain_text("19 May 2024")
    assert not page.evaluate("document.body.matches('.waiting, .stale')")
    fit.release()
    expect(credit).to_contain_text("26 May 2024")
    expect(page.locator("#details")).to_contain_text("20 May 2024")
    expect(page.locator("#updating")).to_be_empty()
    assert (settle(page).url, page.evaluate(where)) == (link, before)

    page.get_by_label("Other links").click()
    page.get_by_role("button", name="Copy a pinned link").click()
    assert "until=2024-05-26" in page.evaluate("navigator.clipboard.readText()")


def test_an_update_waits_for_a_drag_and_for_a_hidden_page(visit, feed):
    page = visit(feed.url + LINK)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.clock.install()

    def add_unnoticed(number):
        pulse = page.request.get(feed.url + "pulse").json()
        asked.clear()
        feed.add(number)
        wait_until(lambda: page.request.get(feed.url + "pulse").json() != pulse)
        page.clock.run_for(60_000)
        assert not [url for url in asked if url.endswith("view")]

    page.mouse.move(*point_in_chart(page, 0.3))
    page.mouse.down()
    page.mouse.move(*point_in_chart(page, 0.6), steps=4)
    add_unnoticed(20)
    page.mouse.up()
    expect(page.locator("#credit")).to_contain_text("26 May 2024")
    assert "from=" in settle(page).url

    hide = """hidden => { Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
        document.dispatchEvent(new Event('visibilitychange')); }"""
    page.evaluate(hide, True)
    add_unnoticed(21)
    assert not asked
    page.evaluate(hide, False)
    expect(page.locator("#credit")).to_contain_text("2 June 2024")


def test_a_presentation_stays_on_its_slide(visit, feed):
    slides = tuple(deck.Slide(title, "", f"{LINK}&last=6", is_automatic=False) for title in ("One", "Two"))
    page = visit(f"{feed.url}?slide=2&deck={deck.encode(slides)}")
    link = page.url
    feed.add(20)
    expect(page.locator("#credit")).to_contain_text("26 May 2024")
    assert (page.url, page.inner_text("#title")) == (link, "Two")
