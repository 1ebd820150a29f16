"""Everything else that a user waits for, from small data to 100,000 actors. Needs 10 GB of disk."""

import statistics
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.page import open_page, picks
from benchmarks.timing import duration, print_table, race
from dgm.events.simulated import simulate
from tests.prerequisites import launch_chromium
from tests.support import DGM, SHARED, Visitor, serving, wait_until

VIEWS = {
    "explain a period": "at={at}",
    "All actors": "view=actors",
    "Partners": "view=partners",
    "Changes": "view=changes",
    "Paths in events": "scale=events",
    "a pair": "view=pair",
    "Network": "view=network",
    "Sender vs receiver": "view=scatter",
    "Density": "view=density",
    "Forecasts": "view=forecasts",
    "Scores": "view=scores",
    "another discount": "discount=0.9",
    "quarters": "period=quarter",
    "hindsight": "smooth=1",
    "overlay snapshots": "compare=snapshots",
}
DOWNLOADS = {"download CSV": "chart.csv", "download picture": "chart.json", "download HTML": "chart.html"}
UNTIL_SHOWN = """query => new Promise(done => {
    const start = performance.now();
    const observer = new MutationObserver(() => {
        observer.disconnect();
        const refused = document.querySelector('.failed, #notices .notice:not(.banner)');
        done(refused ? null : (performance.now() - start) / 1000);
    });
    observer.observe(document.body, { attributeFilter: ['data-shown'] });
    import('./assets/navigation.js').then(({ edit }) => edit({ do: 'restore', value: query }));
})"""


def write_network(path, actors=100_000, periods=120):
    rows = simulate(actors, periods, ties=5).rows
    names = pl.Series([label.code for label in rows.labels], dtype=pl.Categorical)
    table = {
        "date": rows.time.astype("datetime64[D]"),
        "source": names[rows.source],
        "target": names[rows.target],
    }
    pl.DataFrame(table).write_parquet(path)
    return len(rows.time)


@contextmanager
def watching_memory():
    """The most that the processes started meanwhile hold together, in `.peak`."""
    done, earlier = threading.Event(), set(psutil.Process().children(recursive=True))

    def watch():
        while not done.wait(0.05):
            with suppress(psutil.Error):
                started = set(psutil.Process().children(recursive=True)) - earlier
                done.peak = max(done.peak, sum(child.memory_info().rss for child in started))

    done.peak = 0
    threading.Thread(target=watch, daemon=True).start()
    yield done
    done.set()


def timed(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def measure(browser, source):
    column = {}
    with tempfile.TemporaryDirectory() as home, watching_memory() as memory:
        start = time.perf_counter()
        with serving(*source, DGM_HOME=home, seconds=900) as server:
            (visitor := Visitor(server.url)).page("", seconds=900)
            column["from the command to the first page, nothing cached"] = duration(
                time.perf_counter() - start
            )
            column["peak memory until then"] = f"{memory.peak / 1024**3:.2f} GiB"
            memory.set()
            page, _ = open_page(browser, server.url)
            page.wait_for_selector("#matches .tick")
            first = page.evaluate("() => location.search")
            last = visitor.page("")["state"]["placeholders"]["to"]
            names = page.eval_on_selector_all(
                "#matches .tick", "all => all.slice(2, 10).map(one => one.firstChild.textContent)"
            )
            column["pick an actor"] = duration(statistics.median(picks(page, names)))
            page.fill("#search", "a")
            page.wait_for_selector(".rows[data-for='a']")
            column["search"] = duration(
                timed(
                    lambda: (
                        page.fill("#search", names[3]),
                        page.wait_for_function(
                            "text => document.querySelector('.rows').dataset.for === text", arg=names[3]
                        ),
                    )
                )
            )
            for name, change in VIEWS.items():
                times = []
                for _ in range(2):
                    times.append(page.evaluate(UNTIL_SHOWN, f"{first}&{change.format(at=last)}"))
                    page.wait_for_timeout(200)
                    page.evaluate(UNTIL_SHOWN, first)
                    page.wait_for_timeout(200)
                column[name] = "past its limit" if None in times else " / ".join(map(duration, times))
            for name, file in DOWNLOADS.items():
                address = f"{server.url}download/{file}{first}"
                column[name] = duration(
                    timed(lambda at=address: wait_until(lambda: visitor.session.get(at).status_code == 200))
                )
            page.close()
    return column


def commands():
    def run(line):
        return lambda: subprocess.run([*DGM, *line.split()], check=True, capture_output=True)

    lines = [
        "--help",
        "describe casia",
        "fit casia",
        "fit levant",
        "fit casia --smooth",
        "score casia",
        "forecast casia",
    ]
    print_table(
        ["command", "time"],
        [(f"`dgm {line}`", duration(t)) for line, t in race({line: run(line) for line in lines}).items()],
    )


def main():
    commands()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        events = write_network(large := Path(folder) / "large.parquet")
        sources = {"CASIA": ["casia"], "Levant": ["levant"]}
        if (icews := SHARED / "data/samples/icews14_test.txt").exists():
            sources["ICEWS14"] = [icews, "--source", 1, "--target", 3, "--date", 4]
        sources[f"100,000 actors × 120, {events / 1e6:.0f} million events"] = [large]
        browser = launch_chromium(playwright)
        columns = [measure(browser, source) for source in sources.values()]
    print_table(
        ["first time / again", *sources],
        np.array([list(columns[0]), *(list(column.values()) for column in columns)]).T,
    )
