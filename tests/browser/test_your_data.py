import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.driving import click, download, drag_to_zoom, lines, picture, settle
from tests.support import ROOT, SHARED, require, serving

AWKWARD = ROOT / "tests/events/awkward"


def drop(page, path):
    page.set_input_files("input[type=file]", path)
    expect(page.locator("#upload")).to_contain_text(re.compile("Date format|cannot|up to \\d MB;"))


def open_dashboard(page):
    page.get_by_role("button", name="Open the dashboard").click()
    page.wait_for_url(re.compile("data=u-"))
    settle(page)


def test_an_ambiguous_file_is_mended_with_a_picker_shared_and_deleted(visit):
    page = visit("?data=simulated")
    drop(page, AWKWARD / "day_or_month.csv")
    expect(page.locator("#upload-body")).to_contain_text("Day and month cannot be told apart")
    expect(page.get_by_role("button", name="Open the dashboard")).to_be_disabled()
    page.get_by_label("Date format").select_option("day-first")
    expect(page.locator("#upload-body")).to_contain_text("2 events among 3 actors, 2020-02-01 to 2020-04-03")
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    page.locator("#upload-name").fill("Our <contacts>")
    open_dashboard(page)
    expect(page.locator("#subtitle")).to_contain_text("Our <contacts>")
    link = page.url

    colleague = visit(link)
    assert picture(colleague) == picture(page)
    click(colleague, "Your data")
    expect(colleague.locator("#upload")).to_contain_text("Drop files here")
    expect(colleague.locator("#upload")).not_to_contain_text("Our <contacts>")

    click(page, "Your data")
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "Delete Our <contacts>")
    page.wait_for_url(lambda url: url != link)
    expect(visit(link).get_by_role("alert")).to_contain_text("deleted")


def test_names_stay_text_everywhere(visit, tmp_path):
    names = {"<b>A</b>", "=1+1", '<a href="x">B</a>', "%{x}", "C, D & E?", "$y$"}
    page = visit("?data=simulated")
    drop(page, AWKWARD / "markup_in_names.csv")
    open_dashboard(page)
    expect(page.locator("#matches .tick")).to_have_count(6)
    for _ in range(5):
        page.locator("#matches .tick[aria-pressed=false]").first.click()
        settle(page)
    assert set(lines(visit(page.url))) == names
    page.get_by_text("Download", exact=True).click()
    assert ",=" not in download(page, "Numbers (CSV)", tmp_path).read_text("utf-8")
    page.get_by_text("Download", exact=True).click()
    offline = visit(download(page, "Offline page (HTML)", tmp_path).as_uri())
    for name in names:
        expect(offline.locator(".chart")).to_contain_text(name)


@pytest.mark.parametrize(
    ("name", "zoom"),
    [
        ("snap_email-Eu-core-temporal-Dept1.txt", r"from=\d+&"),
        ("konect_out.sociopatterns-infectious", r"from=2009-07-15T1\d&"),
    ],
)
def test_numbered_and_hourly_data_have_every_tab(visit, name, zoom):
    with serving(require(SHARED / "data/samples" / name)) as server:
        page = visit(server.url)
        drag_to_zoom(page, 0.3, 0.6)
        assert re.search(zoom, page.url)
        page.keyboard.press("]")
        expect(page.locator("#above")).to_contain_text("What happened in")
        for tab in "23456":
            page.keyboard.press(tab)
            expect(settle(page).locator("h1")).not_to_contain_text("cannot")


def test_refusals_are_seen_and_leave_nothing_behind(visit, tmp_path):
    (tmp_path / "big.csv").write_bytes(b"x" * 3_000_000)
    (tmp_path / "broken.zip").write_bytes(b"PK broken")
    with serving("simulated", DGM_HOME=tmp_path / "home", DGM_UPLOAD_MB=2) as server:
        page = visit(server.url)
        for name, message in (("big.csv", "up to 2 MB"), ("broken.zip", "broken.zip cannot be unpacked")):
            page.set_input_files("input[type=file]", tmp_path / name)
            expect(page.locator("#upload-error")).to_contain_text(message)
        assert not list((tmp_path / "home/uploads").glob("u-*"))
        page.problems[:] = [problem for problem in page.problems if "422" not in problem]
