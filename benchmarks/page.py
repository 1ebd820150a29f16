"""The page against a plain Dash app, in Chromium and under load."""

import http.client
import json
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from benchmarks.timing import duration, print_table
from tests.prerequisites import launch_chromium
from tests.support import Visitor, serving

ACTORS = {"AFG": "Afghanistan", "RUS": "Russia", "IRN": "Iran", "USA": "United States", "TUR": "Turkey"}

# From a click until the frame in which the redrawn chart has been painted.
CLICK_TO_PAINT = """target => new Promise(done => {
    const start = performance.now();
    document.querySelector('.js-plotly-plot').once('plotly_afterplot', () =>
        requestAnimationFrame(() => setTimeout(() => done((performance.now() - start) / 1000))));
    target.click();
})"""
HAS_CHART = "() => document.querySelector('.scatterlayer .js-line') && performance.now() / 1000"


def open_page(browser, url, megabits=None):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    if megabits:
        line = {
            "offline": False,
            "latency": 20,
            "downloadThroughput": megabits * 125_000,
            "uploadThroughput": megabits * 125_000,
        }
        devtools = page.context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.emulateNetworkConditions", line)
    page.goto(url, wait_until="commit")
    return page, page.wait_for_function(HAS_CHART, timeout=600_000).json_value()


def first_chart(browser, url):
    page, seconds = open_page(browser, url, megabits=10)
    page.close()
    return seconds


def picks(page, names):
    """Each actor is added to the chart, and taken off again."""
    times = []
    for name in names:
        for _ in range(2):
            page.wait_for_timeout(250)
            times.append(
                page.locator("#matches .tick, #actors label")
                .filter(has_text=name)
                .first.evaluate(CLICK_TO_PAINT)
            )
    return times


def requests_a_second(url, bodies, seconds=5):
    address, deadline = urlsplit(url), time.monotonic() + seconds
    headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip, br"}

    def client(_):
        connection, count = http.client.HTTPConnection(address.netloc), 0
        while time.monotonic() < deadline:
            connection.request("POST", address.path, bodies[count % len(bodies)], headers)
            response = connection.getresponse()
            assert response.status == 200 and response.read()
            count += 1
        return count

    with ThreadPoolExecutor(4) as pool:
        return sum(pool.map(client, range(4))) / (time.monotonic() - deadline + seconds)


def plain_body(code):
    return {
        "output": "chart.figure",
        "outputs": {"id": "chart", "property": "figure"},
        "inputs": [{"id": "actors", "property": "value", "value": ["PAK", code]}],
        "changedPropIds": ["actors.value"],
    }


def main():
    with (
        tempfile.TemporaryDirectory() as home,
        serving("casia", DGM_HOME=home) as ours,
        serving(command=(sys.executable, "-m", "benchmarks.plain_app")) as plain,
        sync_playwright() as playwright,
    ):
        browser, urls = launch_chromium(playwright), (ours.url, plain.url)
        pages = [open_page(browser, url)[0] for url in urls]
        rounds = [[picks(page, ACTORS.values()) for page in pages] for _ in range(4)][1:]
        repaint = [
            statistics.median(time for times in side for time in times) for side in zip(*rounds, strict=True)
        ]
        for page in pages:
            page.close()
        first = [
            min(side)
            for side in zip(*([first_chart(browser, url) for url in urls] for _ in range(3)), strict=True)
        ]

        (visitor := Visitor(ours.url)).page("?data=casia")
        bodies = (
            [visitor.body(f"?data=casia&actor=PAK&actor={code}") for code in ACTORS],
            list(map(plain_body, ACTORS)),
        )
        rate = [
            requests_a_second(url + path, [json.dumps(one).encode() for one in side])
            for url, path, side in zip(urls, ("view", "_dash-update-component"), bodies, strict=True)
        ]
    rows = [
        ("from pick to repaint", *map(duration, repaint), f"{repaint[1] / repaint[0]:.1f}×"),
        ("requests a second", *(f"{one:.0f}" for one in rate), f"{rate[0] / rate[1]:.1f}×"),
        ("first chart at 10 Mbit/s", *map(duration, first), f"{first[1] / first[0]:.1f}×"),
    ]
    print_table(["CASIA", "dgm", "plain Dash app", "ratio"], rows)
