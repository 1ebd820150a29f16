"""No click, mistake or cut in the network loses what the user has made or typed."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import click, lines, settle
from tests.support import Gate

pytestmark = pytest.mark.usefixtures("keds")


def test_boxes_keep_what_was_typed_and_say_what_is_wrong(visit):
    page = visit("?data=casia&from=1992&to=1993&discount=0.9&since=1990")
    click(page, "Settings")
    expect(page.locator("#field-to")).to_have_value("1993")  # the boxes are filled once they are drawn
    page.get_by_label("Show from").fill("1996")
    page.keyboard.press("Tab")
    page.keyboard.type("1998")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("from=1996&to=1998"))

    page.get_by_label("Discount").fill("0..7")
    page.keyboard.press("Enter")
    expect(page.locator("#field-discount-remark")).to_contain_text("must be above 0 and at most 1")
    expect(page.get_by_label("Discount")).to_have_value("0..7")
    assert "discount=0.9" in settle(page).url
    expect(page.locator("#notices")).to_be_empty()

    page.get_by_label("Level").select_option("code")
    expect(page.locator("#subtitle")).to_contain_text("by code, events since 1990, discount 0.9")
    expect(settle(page).get_by_label("Use events since")).to_have_value("1990")
    page.get_by_label("Method").last.select_option("snapshots")
    expect(page.get_by_role("button", name="Hindsight")).to_be_disabled()


def test_actors_are_merged_under_a_name_and_parted_again(visit):
    page = visit("?data=casia&actor=AFG&actor=AFGTAL")
    click(page, "Merge…")
    page.get_by_label("Name for them").fill("All <Afghans>")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("All <Afghans>: sending")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert list(lines(visit(settle(page).url))) == ["All <Afghans>"]
    click(page, "Undo: Merged: All <Afghans>")
    assert set(lines(page)) == {"Afghanistan", "Taliban"}


def test_a_deck_survives_double_clicks_mistakes_and_a_closed_tab(visit):
    page = visit("?data=simulated")
    click(page, "Slides")
    slides = page.locator(".slide")
    for title in ("One", "Two", "Three"):
        page.get_by_label("Slide title").fill(title)
        page.get_by_role("button", name="Add this view").dblclick(delay=60)
        expect(slides.last).to_have_text(title)
    settle(page).get_by_role("button", name="Remove slide 1").dblclick(delay=120)
    expect(settle(page).locator(".slide")).to_have_text(["Two", "Three"])
    click(page, "Undo")
    expect(slides).to_have_text(["One", "Two", "Three"])

    click(page, "One")
    expect(page.locator("li[aria-current=true]")).to_contain_text("One")
    page.get_by_label("Caption").fill("First line\nSecond line")
    click(page, "Move down slide 1")
    expect(page.get_by_label("Caption")).to_have_value("First line\nSecond line")
    click(page, "Save slide")
    click(page, "Present the deck")
    page.keyboard.press("ArrowRight")
    expect(page.locator("h1")).to_have_text("One")
    assert page.inner_text("#subtitle") == "First line\nSecond line"

    later = page.context.new_page()
    later.goto(page.url.partition("?")[0] + "?data=simulated")
    page.close()
    click(settle(later), "Slides")
    expect(later.locator(".recent")).to_have_count(1)
    later.locator(".recent").click()
    expect(later.locator(".slide")).to_have_text(["Two", "One", "Three"])


def test_a_cut_in_the_network_heals(visit, tmp_path):
    page = visit("?data=casia")

    def while_cut(act, healed):
        page.context.set_offline(True)
        with page.expect_event("requestfailed"):
            act()
        page.context.set_offline(False)
        healed()

    while_cut(
        lambda: page.fill("#search", "talib"), lambda: expect(page.locator("#matches .tick")).to_have_count(1)
    )
    while_cut(
        page.locator("#matches .tick").first.click,
        lambda: expect(page.locator("h1")).to_contain_text("Pakistan and Taliban"),
    )
    while_cut(
        page.get_by_role("button", name="Settings").click, expect(page.get_by_label("Discount")).to_be_visible
    )
    (tmp_path / "own.csv").write_text("date,source,target\n2020-01-01,A,B\n2020-02-01,B,C\n")
    page.set_input_files("input[type=file]", tmp_path / "own.csv")
    expect(page.locator("#upload-body")).to_contain_text("2 events")
    while_cut(
        lambda: page.get_by_label("Direction").select_option("Both ways"),
        lambda: expect(page.locator("#upload")).not_to_have_attribute("data-working", ""),
    )
    page.problems[:] = [problem for problem in page.problems if "ERR_INTERNET_DISCONNECTED" not in problem]


@pytest.mark.parametrize(("status", "said"), [(500, "failed to answer"), (503, "cannot be reached")])
def test_a_failing_server_is_given_up_on_with_a_message(visit, status, said):
    page, asked = visit("?data=simulated"), []
    page.clock.install()
    page.route("**/view", lambda route: asked.append(route.fulfill(status=status)))
    page.get_by_role("button", name="All actors").click()
    while not page.get_by_role("button", name="Try again").is_visible():
        assert len(asked) < 40
        page.clock.fast_forward(2000)
    expect(page.locator("#activity")).to_contain_text(said)
    attempts = len(asked)
    page.clock.fast_forward(600_000)
    assert attempts == len(asked) and (attempts == 1) == (status == 500)
    page.unroute("**/view")
    click(page, "Try again")
    expect(page.locator("#waiting")).to_be_hidden()
    page.problems[:] = [problem for problem in page.problems if str(status) not in problem]


def test_while_a_data_set_loads_it_is_named_and_cancel_keeps_the_link(browser, tmp_path):
    with (
        (gate := Gate(tmp_path)).serving("simulated", DGM_HOME=tmp_path) as server,
        browser.new_page() as page,
    ):
        fit = gate.hold("estimate", "period='year'")
        page.goto(link := server.url + "?data=casia&actor=IRN&period=year")
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("#activity")).to_have_text("Cancelled.")
        assert page.url == link
        page.goto(server.url + "?data=simulated")
        settle(page).evaluate(
            "link => { history.pushState(null, '', link); dispatchEvent(new Event('popstate')); }", link
        )
        expect(page.locator("h1")).to_contain_text("Central Asia")
        expect(page.locator("#matches .tick").first).to_be_hidden()
        fit.release()
        assert list(lines(settle(page))) == ["Iran"]
