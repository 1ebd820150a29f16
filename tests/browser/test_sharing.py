import re
import struct

import pandas as pd
import pytest
from playwright.sync_api import expect

import dgm
from dgm.web.deck import decode
from tests.browser.driving import click, download, lines, pick, settle

pytestmark = pytest.mark.usefixtures("keds")


def test_presenting_fills_the_window(visit):
    page = visit(width=1920, height=1080)
    click(page, "Present")
    expect(page.locator(".bar")).to_be_hidden()
    assert page.locator("#chart").bounding_box()["height"] > 800
    assert page.evaluate("() => document.querySelector('.js-plotly-plot').layout.font.size") >= 20
    page.keyboard.press("Escape")
    expect(page.locator(".bar")).to_be_visible()


def test_an_embedded_view_works_in_another_sites_frame(visit, tmp_path):
    page = visit("?data=casia&actor=IRN")
    page.get_by_text("Download", exact=True).click()
    click(page, "Copy the embed code")
    (tmp_path / "blog.html").write_text(page.evaluate("() => navigator.clipboard.readText()"), "utf-8")
    frame = visit((tmp_path / "blog.html").as_uri()).frame_locator("iframe")
    expect(frame.locator("#chart")).to_contain_text("Iran")
    expect(frame.locator(".side")).to_be_hidden()
    expect(frame.get_by_role("link", name="Open in dgm")).to_have_attribute("href", "?data=casia&actor=IRN")


def test_a_deck_is_built_shared_and_saved(visit, tmp_path):
    page = visit()
    titles = ["First <b>& best</b>", "</script> second", "Third"]
    for number, (title, actor) in enumerate(zip(titles, ("Iran", "Iraq", "Taliban"), strict=True), 1):
        click(page, "Actors")
        pick(page, actor)
        click(page, "Slides")
        page.get_by_label("Slide title").fill(title)
        page.get_by_label("Caption").fill(f"About {actor}")
        click(page, "Add this view")
        expect(page.locator(".slide")).to_have_count(number)
    click(page, "Move up slide 2")
    expect(page.locator(".slide")).to_have_text([titles[1], titles[0], titles[2]])
    click(page, "Third")
    page.get_by_label("Slide title").fill("Last")
    click(page, "Save slide")
    expect(page.locator(".slide").last).to_have_text("Last")
    click(page, "Remove slide 3")
    expect(page.locator(".slide")).to_have_count(2)
    click(page, "Copy the deck’s link")

    show = visit(page.evaluate("() => navigator.clipboard.readText()"))
    expect(show.locator("h1")).to_have_text(titles[1])
    assert set(lines(show)) == {"Pakistan", "Iran", "Iraq"}
    show.keyboard.press("PageDown")
    expect(visit(settle(show).url).locator("#subtitle")).to_have_text("About Iran")

    offline = visit(download(page, "Download the deck", tmp_path).as_uri(), offline=True)
    for title, key in ((titles[1], "ArrowRight"), (titles[0], "ArrowLeft"), (titles[1], "Home")):
        expect(offline.locator("h1:visible")).to_have_text(title)
        expect(offline.locator(".chart:visible")).to_contain_text("Iran")
        offline.keyboard.press(key)


def test_the_story_steps_through(visit):
    page = visit()
    click(page, "The method, in slides", "link")
    titles = set()
    for _ in decode("story"):
        titles.add(page.inner_text("h1"))
        assert page.locator("#chart .trace").count() > 2
        page.keyboard.press("ArrowRight")
        settle(page)
    assert len(titles) == len(decode("story"))


def test_downloads(visit, tmp_path, casia):
    page = visit("?data=casia&actor=KOS&from=1992&to=1993")

    def save(name):
        page.get_by_text("Download", exact=True).click()
        return download(page, name, tmp_path)

    assert struct.unpack(">I", save("Picture (PNG)").read_bytes()[16:20]) == (2400,)
    assert re.search("South Korea: sending.*Kansas Event Data", save("Picture (SVG)").read_text("utf-8"))
    table = pd.read_csv(save("Numbers (CSV)"))
    expected = dgm.fit(casia).paths.query("actor == 'KOS' and '1992' <= period < '1994'")
    assert table["sender"].tolist() == pytest.approx(expected["sender"].tolist(), abs=1e-8)
    expect(visit(save("Offline page (HTML)").as_uri(), offline=True).locator(".chart")).to_contain_text(
        "South Korea"
    )


def test_dgm_plot_works_offline(visit, run, tmp_path):
    run("plot", "casia", "--actor", "PAK", "-o", tmp_path / "chart.html")
    expect(visit((tmp_path / "chart.html").as_uri(), offline=True).locator(".chart")).to_contain_text(
        "Jan 1992"
    )


def test_a_presented_period_keeps_its_explanation(visit):
    expect(visit("?data=gulf&at=1990-08&present=1").locator("#subtitle")).to_contain_text(
        "Iraq and Kuwait moved most"
    )
