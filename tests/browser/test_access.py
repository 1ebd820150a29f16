import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.driving import click

pytestmark = pytest.mark.usefixtures("keds")

# Each tab and pane once; light and dark, wide and narrow, take turns.
SCREENS = [
    ("actor=KON&actor=PAK&actor=nobody&at=1998-08", "Actors", 1280),
    ("actor=KON&actor=AFGTAL&at=1993-09&theme=dark", "Settings", 390),
    ("view=actors&deck=story", "Slides", 390),
    ("view=partners&actor=PAK&actor=IRN&theme=dark", "Slides", 390),
    ("view=network", "Settings", 390),
    ("view=scatter&theme=dark", "Actors", 1920),
    ("view=density", "Actors", 390),
    ("view=forecasts", "Actors", 390),
    ("view=changes&at=1992-01", "Actors", 390),
    ("view=pair&actor=AFG&with=AFGTAL&at=1998-08&theme=dark", "Actors", 1280),
    ("scale=events&actor=AFG&actor=IRN", "Actors", 390),
    ("view=scores&theme=dark", "Settings", 1280),
    ("method=adaptive&actor=AFG&actor=AFGTAL&drop=USA", "Actors", 390),
    ("deck=story&slide=5&theme=dark", None, 1920),
    ("embed=1", None, 390),
]


@pytest.mark.parametrize(("link", "pane", "width"), SCREENS)
def test_screens_pass_axe_and_fit_the_window(visit, link, pane, width):
    page = visit(f"?data=casia&{link}", width=width)
    if pane:
        click(page, pane)
    page.mouse.move(0, 0)
    page.wait_for_function("() => !document.getAnimations().length")
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("() => document.documentElement.scrollWidth") <= width
