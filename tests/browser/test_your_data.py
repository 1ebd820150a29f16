import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.driving import click, download, drag_to_zoom, lines, picture, settle
from tests.events.seeing import MISREAD
from tests.feeds import write_weeks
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


def test_a_pattern_is_typed_and_no_typing_is_lost_to_a_redrawing(visit):
    page, held = visit("?data=simulated"), []
    drop(page, MISREAD / "packed_dates.csv")
    page.get_by_label("Date format").select_option("Another pattern…")
    page.keyboard.type("%d%m%Y")
    page.route("**/uploads/dialog", lambda route: held.append(route), times=1)
    with page.expect_request("**/uploads/dialog"):
        page.locator("#upload-name").click()
    page.keyboard.type("Our letters")
    page.keyboard.press("Home")
    held[0].continue_()
    expect(page.locator("#upload-body")).to_contain_text("6 events")
    page.keyboard.type("All ")
    expect(page.locator("#upload-name")).to_have_value("All Our letters")
    expect(page.get_by_label("Pattern", exact=True)).to_have_value("%d%m%Y")
    open_dashboard(page)
    expect(page.locator("#credit")).to_contain_text("Data: All Our letters")


def test_columns_are_picked_by_position_and_a_file_is_left_out(visit):
    page = visit("?data=simulated")
    drop(page, MISREAD / "other_headers.zip")
    page.locator("#upload-source").select_option("2")
    page.locator("#upload-target").select_option("3")
    expect(page.locator("#upload-body")).to_contain_text("8 events")
    page.locator("[data-sheet='a.csv']").click()
    expect(page.locator("#upload-body")).to_contain_text("1 of 2 read")
    expect(page.locator("#upload .lead")).to_contain_text("4 events")


def test_files_dropped_on_ones_own_upload_are_offered_to_it(visit, tmp_path):
    first, second, third = sorted(write_weeks(tmp_path, range(3)).glob("*.csv"))
    page = visit("?data=simulated")
    drop(page, first)
    open_dashboard(page)
    link, colleague = page.url, visit(page.url)

    drop(page, second)
    expect(page.locator("#upload .lead")).to_contain_text("This adds 70 events")
    expect(page.locator("#upload-name")).to_have_value("week0")
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    click(page, "Add to this upload")
    for watching in (page, colleague):
        expect(watching.locator("#credit")).to_contain_text("Events up to 14 January 2024")
    assert page.url == link

    click(page, "Your data")
    click(page, "Change week0")
    with page.expect_file_chooser() as chooser:
        click(page, "Replace week1.csv")
    chooser.value.set_files(third)
    expect(page.locator("#upload .lead")).to_contain_text(
        "140 events among 8 actors, 2024-01-01 to 2024-01-21"
    )
    page.locator("#upload-name").fill("Calls")
    click(page, "Save the changes")
    expect(page.locator("#credit")).to_contain_text("Events up to 21 January 2024. Data: Calls")

    drop(colleague, second)
    expect(colleague.get_by_role("button", name="Open the dashboard")).to_be_enabled()
    drop(page, second)
    click(page, "Make a new upload")
    expect(page.locator("#upload .lead")).to_have_text(re.compile("^70 events"))
