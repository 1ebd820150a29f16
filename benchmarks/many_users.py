"""Fifty users at once for a minute, with and without Redis. Each acts about once a second."""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import psutil

from benchmarks.timing import duration, print_table
from tests.support import DGM, Visitor, free_port, redis_server, running, serving

USERS, SECONDS = 50, 60
ACTORS = ["USA", "IRQ", "IRN", "PAK", "RUS", "TUR", "SAU", "CHN"]
VIEWS = [""] * 6 + [
    "at=1993-09",
    "view=actors",
    "view=partners",
    "view=network",
    "view=scatter",
    "discount=0.9",
    "period=week",
]


def user(url, seed, deadline):
    choose, visitor, waits, errors = random.Random(seed), Visitor(url), [], 0
    while time.sleep(choose.uniform(0, 2)) or time.monotonic() < deadline:
        actors = "".join(f"&actor={code}" for code in choose.sample(ACTORS, 2))
        start = time.perf_counter()
        try:
            page = visitor.page(f"?data={choose.choice(['casia', 'gulf'])}{actors}&{choose.choice(VIEWS)}")
            if not page["shown"]["exact"]:
                errors += 1
        except OSError:
            errors += 1
        waits.append(time.perf_counter() - start)
    return waits, errors


def under_load(with_redis):
    with ExitStack() as stack:
        settings = {"DGM_HOME": stack.enter_context(tempfile.TemporaryDirectory())}
        if with_redis:
            stack.enter_context(redis_server(port := free_port()))
            settings["DGM_REDIS_URL"] = f"redis://127.0.0.1:{port}"
            stack.enter_context(running(*DGM, "worker", **settings))
        server = stack.enter_context(serving(**settings))
        for name in ("casia", "gulf"):
            Visitor(server.url).page(f"?data={name}")
        deadline, memory = time.monotonic() + SECONDS, []
        with ThreadPoolExecutor(USERS) as pool:
            users = [pool.submit(user, server.url, seed, deadline) for seed in range(USERS)]
            for _ in range(3):
                time.sleep(SECONDS / 3)
                memory.append(f"{psutil.Process(server.pid).memory_info().rss / 1024**2:.0f}")
        waits, errors = zip(*(one.result() for one in users), strict=True)
    waits = np.concatenate(waits)
    typical = map(duration, np.quantile(waits, [0.5, 0.95]))
    return (
        "Redis and a worker" if with_redis else "on its own",
        f"{len(waits):,}",
        sum(errors),
        *typical,
        ", ".join(memory),
    )


def main():
    print_table(
        ["server", "views", "errors", "median wait", "95th percentile", "server's MB at 20, 40, 60 s"],
        map(under_load, (False, True)),
    )
