"""Takes the docs' screenshots: `make pictures`."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driving import settle
from tests.prerequisites import launch_chromium
from tests.support import serving

# name: (link, the part of the page to keep)
PICTURES = {
    "dashboard": ("?data=gulf&actor=IRQ&actor=KUW", None),
    "explanation": ("?data=casia&at=1993-09", "#above"),
    "actors": ("?data=casia&view=actors", ".figure"),
    "network": ("?data=casia&actor=AFGTAL&view=network&at=1998-08", ".figure"),
    "slide": ("?deck=story&slide=9&theme=dark", None),
}


def main():
    with serving() as server, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 800})
        for name, (link, part) in PICTURES.items():
            page.goto(server.url + link)
            settle(page).wait_for_timeout(600)
            (page.locator(part) if part else page).screenshot(
                path=Path(__file__).parent / "pictures" / f"{name}.png"
            )


if __name__ == "__main__":
    main()
