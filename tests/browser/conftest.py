import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import settle
from tests.prerequisites import launch_chromium
from tests.support import serving

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def server():
    with serving() as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Opens a link in a new browser profile. Any console error or outside request fails the test."""
    contexts, problems = [], []

    def visit(link="", width=1280, height=800, **options):
        context = browser.new_context(
            viewport={"width": width, "height": height},
            permissions=["clipboard-read", "clipboard-write"],
            **options,
        )
        contexts.append(context)
        page = context.new_page()
        page.problems = problems
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        local = ("http://127.0.0.1:", "data:", "blob:", "file:")
        page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
        page.goto(link if "://" in link else server.url + link)
        return page if link.startswith("file:") else settle(page)

    yield visit
    for context in contexts:
        context.close()
    assert problems == []
