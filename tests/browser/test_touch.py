"""With real touch events, on a phone and on a tablet."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import download, point_in_chart, settle

pytestmark = pytest.mark.usefixtures("keds")
TOUCH = {"has_touch": True, "is_mobile": True}


def swipe(page, start, end):
    devtools = page.context.new_cdp_session(page)
    for step in range(9):
        x, y = (one + (other - one) * step / 8 for one, other in zip(start, end, strict=True))
        event = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        devtools.send("Input.dispatchTouchEvent", event)
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_tap_explains_and_keeps_the_zoom(visit):
    page = visit("?data=casia&actor=PAK&from=1998-01&to=1998-12", 390, 844, **TOUCH)
    for month in (8, 3, 11):
        page.evaluate("() => scrollTo(0, 0)")
        page.touchscreen.tap(*point_in_chart(page, (month - 0.5) / 12))
        expect(page).to_have_url(re.compile(f"from=1998-01&to=1998-12&at=1998-{month:02}$"))
        settle(page)


@pytest.mark.parametrize("view", ["paths", "actors"])
def test_on_a_tablet_a_swipe_scrolls(visit, view):
    page = visit(f"?data=casia&actor=PAK&at=1998-08&view={view}", 1024, 700, **TOUCH)
    link, (x, y) = page.url, point_in_chart(page, 0.5)
    swipe(page, (x, y + 40), (x + 60, y - 160))
    page.wait_for_function("() => scrollY > 50")
    assert settle(page).url == link


def test_tapping_an_example_brings_the_chart_into_view(visit):
    page = visit("?data=casia", 390, 844, **TOUCH)
    page.get_by_role("link", name="Iraq", exact=True).tap()
    expect(page.locator("h1")).to_contain_text("Iraq")
    expect(page.locator("h1")).to_be_in_viewport()


def test_the_offline_deck_is_readable_on_an_upright_phone(visit, tmp_path):
    page = visit("?data=casia&deck=story")
    page.get_by_role("button", name="Slides").click()
    phone = visit(download(page, "Download the deck", tmp_path).as_uri(), 390, 844, **TOUCH)
    caption = phone.locator("section:visible p")
    assert phone.locator("section:visible .chart").bounding_box()["height"] > 450
    assert caption.bounding_box()["height"] > 4 * 15  # lines of full size, and not a shrunken slide
    swipe(phone, (300, 100), (100, 100))
    expect(phone.locator("nav span")).to_contain_text("2 / ")
