"""What tests, benchmarks and the docs' pictures share."""

import functools
import http.server
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
import redis
import requests

from dgm.events.actors import Actor
from dgm.events.kinds import CAMEO
from dgm.events.table import Origin, Rows

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
DGM = (sys.executable, "-m", "dgm")


def require(path):
    """Public data are not in the repository. Without them a test is skipped, but never in CI."""
    if not path or not Path(path).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"needs public data: {path or 'run dgm fetch'}"
        )
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition}"
        time.sleep(0.03)
    return result


@contextmanager
def serving(*arguments, command=(*DGM, "serve"), cwd=ROOT, port=0, seconds=60, **environment):
    """A real server process; its address is `.url`."""
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        process = subprocess.Popen(
            [*map(str, (*command, *arguments)), "--port", str(port)],
            env=os.environ | {name: str(value) for name, value in environment.items()},
            cwd=cwd,
            stderr=log,
        )
        process.log = Path(log.name).read_text

        def address():
            assert process.poll() is None, process.log()
            return re.search(r"serving (http://\S+/)", process.log())

        try:
            process.url = wait_until(address, seconds)[1]
            yield process
        finally:
            process.terminate()
            process.wait()


class Gate:
    """Holds a real server's jobs until the test lets them go.

    with (gate := Gate(tmp_path)).serving("simulated") as server:
        fit = gate.hold("estimate", "period='week'")
        ...  # ask for it; fit.wait() returns once it is under way
        fit.release()
    """

    command = (sys.executable, "-m", "tests.gated")

    def __init__(self, folder):
        self.folder = Path(tempfile.mkdtemp(prefix="gate", dir=folder))

    def serving(self, *arguments, **environment):
        return serving(*arguments, command=(*self.command, "serve"), GATE=self.folder, **environment)

    def worker(self, **environment):
        return running(*self.command, "worker", GATE=self.folder, **environment)

    def hold(self, *parts):
        """Every job whose task has all these in its repr, such as its function's name and a setting."""
        draft = self.folder / str(len(list(self.folder.glob("*.rule"))))
        draft.write_text(" ".join(parts))
        return Hold(draft.rename(draft.with_suffix(".rule")))


class Hold:
    def __init__(self, rule):
        self._rule = rule

    @property
    def begun(self):
        """The id of the process of each attempt so far."""
        with suppress(FileNotFoundError):
            return list(map(int, self._rule.with_suffix(".begun").read_text().split()))
        return []

    def wait(self, attempts=1):
        """Gives the id of the process that is held."""
        wait_until(lambda: len(self.begun) >= attempts)
        return self.begun[-1]

    def release(self, first=""):
        """`first` is Python for the job to run, such as "os.abort()"."""
        (draft := self._rule.with_suffix(".draft")).write_text(first)
        draft.rename(draft.with_suffix(".released"))
        return self


@contextmanager
def mirror(folder):
    """A loopback web server for the files in `folder`."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            server.requests.append(self.path)

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
    server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    with server:
        yield server
        server.shutdown()


def events_of(graphs, uncovered=(), names=None):
    """Monthly events from adjacency matrices. Self-loops keep every actor and covered period in."""
    graphs = np.array(graphs, dtype=bool)
    graphs[:, *np.diag_indices(graphs.shape[1])] = True
    graphs[list(uncovered)] = False
    period, source, target = np.nonzero(graphs)
    names = names or [f"A{actor:03}" for actor in range(graphs.shape[1])]
    return Rows(
        time=(np.datetime64("1970-01") + period).astype("datetime64[s]"),
        source=source,
        target=target,
        kind=(source + target) % len(CAMEO),
        labels=[Actor(name, name) for name in names],
        kinds=CAMEO,
        origin=Origin("Test", "invented", "name", ("name",)),
    ).to_events()


def random_graphs(seed, actors, periods, density=-2.0, spread=1.0):
    random = np.random.default_rng(seed)
    effects = spread * random.standard_normal((2, 1, actors))
    sender, receiver = effects + 0.15 * random.standard_normal((2, periods, actors)).cumsum(axis=1)
    odds = np.exp(density + sender[:, :, None] + receiver[:, None, :])
    return (random.random(odds.shape) < odds / (1 + odds)) & ~np.eye(actors, dtype=bool)


@contextmanager
def running(*command, **environment):
    """A process in a group of its own, which ends with the block."""
    process = subprocess.Popen(
        list(map(str, command)),
        env=os.environ | {name: str(value) for name, value in environment.items()},
        cwd=ROOT,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def redis_server(port, *options):
    with running("redis-server", "--port", port, "--bind", "127.0.0.1", "--save", "", *options):
        client = redis.Redis(port=port)

        def is_up():
            with suppress(redis.ConnectionError):
                return client.ping()

        wait_until(is_up)
        yield client


def certificate(folder):
    """A new key, and a certificate for 127.0.0.1 that it has signed itself."""
    key, signed = folder / "key.pem", folder / "certificate.pem"
    options = "-x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        ["openssl", "req", *options.split(), "-keyout", key, "-out", signed], check=True, capture_output=True
    )
    return key, signed


class Visitor:
    """Asks a server for pages as the browser does."""

    def __init__(self, url):
        self.url, self.session = url, requests.Session()
        self.session.trust_env = False
        self._drawn = {}

    def body(self, query, *, afresh=False, **more):
        return {"query": query, "width": 910, "height": 520, "drawn": {} if afresh else self._drawn, **more}

    def ask(self, query, **more):
        response = self.session.post(self.url + "view", json=self.body(query, **more), timeout=60)
        response.raise_for_status()
        page = response.json()
        self._drawn = page.get("drawn", self._drawn)
        return page

    def pending(self, query):
        return self.ask(query, polling=True).get("pending")

    def page(self, query, seconds=120, **more):
        page, deadline = self.ask(query, **more), time.monotonic() + seconds
        while "pending" in page:
            assert time.monotonic() < deadline, page
            time.sleep(0.05)
            page = self.ask(query, polling=True, **more)
        return page
