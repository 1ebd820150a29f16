"""Real servers, helper processes, Redis and Celery workers, and what happens when each of them fails."""

import bz2
import gzip
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import feedparser
import numpy as np
import psutil
import pytest
import redis

import dgm
from dgm.web.backend.celery_workers import CeleryWorkers
from dgm.web.backend.job_board import CANCEL_SECONDS
from tests.feeds import week
from tests.support import (
    DGM,
    ROOT,
    Gate,
    Visitor,
    certificate,
    free_port,
    redis_server,
    running,
    serving,
    wait_until,
)
from tests.web.owner import Dialog

HELD = "?data=simulated&actor=Aldavia&period=quarter"
OTHER = "?data=simulated&actor=Aldavia"
FIT = ("estimate", "period='quarter'")
READING = ("read_log", "name='u-")
CSV = b"date,source,target\n2020-01-01,A,B\n2020-02-01,B,C\n"
PAGE = {"X-Requested-With": "dgm"}


@pytest.fixture(scope="module")
def assert_right():
    events = dgm.load("simulated")
    expected = {
        query: dgm.fit(events, period=period).paths.query("actor == 'Aldavia'")["sender"]
        for query, period in ((HELD, "quarter"), (OTHER, "month"))
    }

    def assert_right(visitor, query=HELD):
        chart = visitor.page(query, afresh=True)["parts"]["figure"]
        drawn = next(trace["y"] for trace in chart["data"] if trace.get("name") == "Aldavia")
        assert np.allclose([y for y in drawn if y is not None], expected[query], atol=1e-4)

    return assert_right


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def visitor(gate, home):
    with gate.serving("simulated", DGM_HOME=home) as server:
        visitor = Visitor(server.url)
        visitor.server = server
        yield visitor


def under_way(visitor, query=HELD):
    return wait_until(lambda: (pending := visitor.pending(query)) and pending["share"] == 0.5 and pending)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def send(visitor, name="a.csv", content=CSV):
    sent = visitor.session.post(visitor.url + "uploads", files={"files": (name, content)}, headers=PAGE)
    return sent.json()["id"]


def save(visitor, key):
    return visitor.session.put(f"{visitor.url}uploads/{key}", json={}, headers=PAGE)


def saved(visitor, key):
    wait_until(lambda: save(visitor, key).status_code == 200)
    return f"?data={key}"


def refusal(visitor, key):
    return wait_until(lambda: save(visitor, key).json().get("error"))


def test_other_pages_are_served_during_a_fit_and_a_killed_helper_is_replaced(visitor, gate, assert_right):
    fit = gate.hold(*FIT)
    assert under_way(visitor)["activity"] == "Fitting the model"
    assert_right(visitor, OTHER)
    os.kill(fit.wait(), signal.SIGKILL)
    fit.wait(attempts=2)
    fit.release()
    assert_right(visitor)

    os.kill(idle := fit.begun[-1], signal.SIGKILL)
    wait_until(lambda: has_ended(idle))
    assert visitor.page(HELD + "&discount=0.7")["shown"]["exact"]


def test_a_helper_that_is_killed_every_time_is_given_up_on(visitor, gate):
    fit = gate.hold(*FIT).release("os.kill(os.getpid(), 9)")
    assert "perhaps for lack of memory" in str(visitor.page(HELD)["parts"])
    assert len(fit.begun) == 3


def test_an_unexpected_error_is_named_logged_and_not_tried_again(visitor, gate):
    fit = gate.hold(*FIT).release("1 / 0")
    shown = str(visitor.page(HELD)["parts"])
    assert "ZeroDivisionError" in shown and "memory" not in shown
    assert len(fit.begun) == 1 and "Traceback" in visitor.server.log()
    damaged = bz2.compress(CSV)[:20] + bytes(40)
    assert "memory" not in refusal(visitor, send(visitor, "a.csv.bz2", damaged))


def test_cancelling_stops_a_fit_unless_another_waits_for_it(visitor, gate):
    fit = gate.hold(*FIT)
    key = under_way(visitor)["key"]
    visitor.session.post(visitor.url + "cancel", key)
    until = time.monotonic() + CANCEL_SECONDS + 0.5
    wait_until(lambda: Visitor(visitor.url).pending(HELD) and time.monotonic() > until)
    assert len(fit.begun) == 1 and not has_ended(fit.wait())
    visitor.session.post(visitor.url + "cancel", key)
    wait_until(lambda: has_ended(fit.wait()), 10)


def test_extreme_settings_are_refused_or_cut_short(gate, home):
    gate.hold(*FIT)
    with gate.serving("simulated", DGM_HOME=home, DGM_FIT_SECONDS=1) as server:
        visitor = Visitor(server.url)
        assert "longer than the server" in str(visitor.page(HELD)["parts"])
    with serving("simulated", DGM_HOME=home) as server:
        assert "limit of 50,000" in str(Visitor(server.url).page("?data=simulated&period=hour")["parts"])


def test_a_crash_of_the_reader_is_explained_and_harms_nothing(visitor, gate, assert_right):
    reading = gate.hold(*READING).release("os.abort()")
    assert "reader crashed on these files" in refusal(visitor, send(visitor))
    assert len(reading.begun) == 1
    assert_right(visitor, OTHER)


def test_a_slow_file_holds_up_neither_fits_nor_other_files(visitor, gate, assert_right):
    reading = gate.hold("read_log", key := send(visitor))
    assert save(visitor, key).status_code == 202
    reading.wait()
    assert_right(visitor, OTHER)
    assert visitor.page(saved(visitor, send(visitor)))["shown"]["exact"]
    assert save(visitor, key).status_code == 202


@pytest.mark.parametrize("how", ["deleted", "abandoned"])
def test_nothing_unpacked_outlives_its_reading(gate, home, tmp_path, how):
    (temporary := tmp_path / "temporary").mkdir()
    # The reader stops for good at the moment when it has unpacked the file.
    pause = (
        "import dgm.events.reading.sources as s, threading; s._sheets = lambda *_: threading.Event().wait()"
    )
    gate.hold(*READING).release(pause)

    def copies():
        files = [*temporary.rglob("*"), *home.glob("work/**/*")]
        return [path for path in files if path.is_file() and path.stat().st_size == len(CSV)]

    with gate.serving("simulated", DGM_HOME=home, TMPDIR=temporary) as server:
        key = send(visitor := Visitor(server.url), "a.csv.gz", gzip.compress(CSV))
        wait_until(lambda: save(visitor, key) and copies())
        if how == "deleted":
            visitor.session.delete(f"{visitor.url}uploads/{key}", headers=PAGE)
        else:
            visitor.session.post(server.url + "cancel", next(home.glob("work/u-*.lock")).stem)
        wait_until(lambda: not any(name.startswith(key) for name in os.listdir(home / "work")))  # noqa: PTH208
        assert not copies()
        assert bool(list(home.rglob(f"{key}*"))) == (how == "abandoned")


def test_a_killed_server_loses_no_upload_and_leaves_nothing_behind(visitor, gate, home, assert_right):
    link, fit = saved(visitor, send(visitor)), gate.hold(*FIT)
    under_way(visitor)
    visitor.server.kill()
    wait_until(lambda: has_ended(fit.wait()))
    assert list(home.glob("work/*"))
    with serving("simulated", DGM_HOME=home) as server:
        visitor = Visitor(server.url)
        assert visitor.page(link)["texts"]["title"].startswith("B: ")
        wait_until(lambda: not list(home.glob("work/*")))
        assert_right(visitor)


def test_sigterm_is_handled_even_during_a_fit(visitor, gate):
    """A container's first process gets only the signals that it handles; unhandled, the status is -15."""
    fit = gate.hold(*FIT)
    under_way(visitor)
    visitor.server.terminate()
    assert visitor.server.wait(30) == 0
    wait_until(lambda: has_ended(fit.wait()))


@pytest.mark.parametrize("fault", ["unwritable", "full"])
def test_a_cache_folder_that_takes_nothing(gate, home, assert_right, fault):
    command = (*gate.command, "serve")
    gate.hold(*FIT).release()
    if fault == "unwritable":  # a file in the folder's place stops even root
        home.mkdir()
        (home / "cache").touch()
        (home / "work").touch()
    else:  # writes fail part-way, as on a full disk
        command = ("sh", "-c", 'ulimit -f 100; exec "$@"', "sh", *command)
    with serving("simulated", command=command, GATE=gate.folder, DGM_HOME=home) as server:
        link = saved(visitor := Visitor(server.url), send(visitor))
        assert_right(visitor, OTHER)
        assert_right(visitor)
        assert visitor.page(link)["texts"]["title"].startswith("B: ")
    assert not list(home.glob("cache/*.*.*"))  # drafts


@pytest.fixture
def cluster(gate, home):
    """Two servers that share Redis and a folder; `cluster.worker()` starts a worker."""
    with ExitStack() as cluster:
        cluster.port, cluster.redis_only = free_port(), cluster.enter_context(ExitStack())
        cluster.redis_only.enter_context(redis_server(cluster.port))
        shared = {"DGM_HOME": home, "DGM_REDIS_URL": f"redis://127.0.0.1:{cluster.port}"}
        cluster.servers = [cluster.enter_context(gate.serving("simulated", **shared)) for _ in range(2)]
        cluster.worker = lambda **other: cluster.enter_context(gate.worker(**shared | other))
        yield cluster


def parent_of(pid):
    return psutil.Process(pid).ppid()


def test_twenty_requests_to_two_servers_compute_a_fit_once_on_a_worker(cluster, gate, assert_right):
    fit, worker = gate.hold(*FIT).release(), cluster.worker()
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda server: assert_right(Visitor(server.url)), cluster.servers * 10))
    assert list(map(parent_of, fit.begun)) == [worker.pid]
    worker.terminate()
    assert worker.wait(30) == 0 and has_ended(fit.wait())


def test_a_workers_fit_is_cancelled_and_a_killed_worker_is_made_up_for(cluster, gate, assert_right):
    fit, worker = gate.hold(*FIT), cluster.worker()
    visitor = Visitor(cluster.servers[0].url)
    visitor.session.post(cluster.servers[1].url + "cancel", under_way(visitor)["key"])
    wait_until(lambda: has_ended(fit.wait()), 10)
    wait_until(lambda: visitor.pending(HELD) and len(fit.begun) == 2)
    worker.kill()
    wait_until(lambda: has_ended(fit.wait()))
    fit.release()
    cluster.worker()
    assert_right(visitor)


def test_a_server_computes_what_a_worker_could_not_store(cluster, gate, assert_right):
    fit, worker = gate.hold(*FIT).release(), cluster.worker(DGM_CACHE_MB=0)
    assert_right(Visitor(cluster.servers[0].url))
    assert list(map(parent_of, fit.begun)) == [worker.pid, cluster.servers[0].pid]


def test_redis_goes_away_and_comes_back(cluster, gate, assert_right):
    fit, worker = gate.hold(*FIT), cluster.worker()
    first, second = (Visitor(server.url) for server in cluster.servers)
    link = saved(first, send(first))
    under_way(first)
    cluster.redis_only.close()
    wait_until(lambda: first.pending(HELD) and len(fit.begun) == 2)
    fit.release()
    assert_right(first)
    assert_right(second, OTHER)
    assert second.page(link)["texts"]["title"].startswith("B: ")

    cluster.redis_only.enter_context(redis_server(cluster.port))
    assert second.page(HELD + "&discount=0.9")["shown"]["exact"]
    assert parent_of(fit.begun[-1]) == worker.pid
    first.session.delete(f"{first.url}uploads/{link[6:]}", headers=PAGE)
    assert "deleted" in str(second.page(link)["parts"])


def test_a_changed_upload_reaches_the_digest_and_feed_of_both_servers(cluster, gate):
    digesting, worker = gate.hold("findings_of").release(), cluster.worker()
    one, other = (Visitor(server.url) for server in cluster.servers)
    key = send(one, "first.csv", week(0) + "".join(week(n).partition("\n")[2] for n in range(1, 5)))
    link, tags = saved(one, key) + "&period=week", {}
    other.session.cookies.update(one.session.cookies)

    def answer(visitor, method, address, **options):
        def settled():
            reply = visitor.session.request(method, visitor.url + address, **{"headers": PAGE} | options)
            return [] if reply.status_code in (202, 503) else [reply]

        return wait_until(settled)[0]

    def change(visitor, **chosen):
        dialog = Dialog(answer(visitor, "POST", "uploads/dialog", json={"id": key, "chosen": chosen}).json())
        chosen["state"] = dialog.keep["data-state"]
        assert answer(visitor, "PUT", f"uploads/{key}", json=chosen).status_code == 200

    def entries(newest):
        """Their ids, once both servers agree, and neither tells a reader that nothing has changed."""
        ids = []
        for visitor in (one, other):
            feed = answer(visitor, "GET", f"digest.atom{link}", headers={"If-None-Match": tags.get(visitor)})
            assert feed.status_code == 200
            tags[visitor], found = feed.headers["ETag"], feedparser.parse(feed.content).entries
            assert newest in found[0].title
            asked = {"query": f"{link}&view=changes", "drawn": {}}
            assert newest in answer(visitor, "POST", "digest", json=asked).text
            ids.append([entry.id for entry in found])
        assert ids[0] == ids[1]
        return ids[0]

    before = entries("29 January 2024")
    batch = answer(one, "POST", f"uploads/{key}/batches", files={"files": ("next.csv", week(5))}).json()["id"]
    change(other, batches=[batch])
    assert entries("5 February 2024")[1:] == before
    dialog = Dialog(answer(one, "POST", "uploads/dialog", json={"id": key, "chosen": {}}).json())
    change(one, remove=[dialog.having("data-action", "removeFile")[0]["data-stored"]])
    assert entries("29 January 2024") == before
    assert set(map(parent_of, digesting.begun)) == {worker.pid}


@pytest.mark.parametrize("way", ["unix", "tls"])
def test_a_worker_by_socket_or_tls_where_processes_are_spawned(gate, home, tmp_path, assert_right, way):
    port, (key, trusted) = free_port(), certificate(tmp_path)
    options = ["--tls-port", port, "--tls-cert-file", trusted, "--tls-key-file", key]
    options += ["--tls-auth-clients", "no", "--unixsocket", socket := tmp_path / "redis"]
    url = f"unix://{socket}?db=2" if way == "unix" else f"rediss://127.0.0.1:{port}/2?ssl_ca_certs={trusted}"
    as_on_macos = (
        "import billiard, multiprocessing, runpy\n"
        "for library in (billiard, multiprocessing): library.set_start_method('spawn')\n"
        "runpy.run_module('tests.gated', run_name='__main__', alter_sys=True)"
    )
    fit, shared = gate.hold(*FIT).release(), {"DGM_HOME": home, "DGM_REDIS_URL": url}
    with (
        redis_server(free_port(), *options),
        running(sys.executable, "-c", as_on_macos, "worker", GATE=gate.folder, **shared) as worker,
        gate.serving("simulated", **shared) as server,
    ):
        assert_right(Visitor(server.url))
        assert list(map(parent_of, fit.begun)) == [worker.pid]
        assert redis.Redis.from_url(url).info("keyspace").keys() == {"db2"}
        if way == "tls":
            untrusting = CeleryWorkers(f"rediss://127.0.0.1:{port}")
            with pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
                untrusting._send("key", "medium")


@pytest.mark.parametrize("command", ["worker", "serve simulated --port 0"])
def test_the_redis_extra_and_a_sound_address_are_asked_for(command):
    def complaint(program, url):
        environment = os.environ | {"DGM_REDIS_URL": url}
        ended = subprocess.run(
            [*program, *command.split()],
            env=environment,
            cwd=ROOT,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert ended.returncode == 1 and ended.stderr.count("\n") == 1, ended.stderr
        return ended.stderr

    without = "import sys; sys.modules.update(celery=None, redis=None); from dgm.cli import main; main()"
    assert ".[redis]" in complaint([sys.executable, "-c", without], f"redis://127.0.0.1:{free_port()}")
    assert "must be a redis://" in complaint(DGM, "no address")
