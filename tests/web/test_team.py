"""Real servers, helper processes, Redis and Celery workers, and what happens when each of them fails."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urljoin

import numpy as np
import psutil
import pytest

import dgm
from tests.support import DGM, Visitor, free_port, redis_server, running, serving, wait_until

SLOW = "?data=simulated&actor=Aldavia&period=day"  # some seconds
OTHER = "?data=simulated&actor=Aldavia"
CSV = b"date,source,target\n2020-01-01,A,B\n2020-02-01,B,C\n"
PAGE = {"X-Requested-With": "dgm"}


@pytest.fixture(scope="module")
def assert_right():
    events = dgm.load("simulated")
    expected = {
        query: dgm.fit(events, period=period).paths.query("actor == 'Aldavia'")["sender"]
        for query, period in ((SLOW, "day"), (OTHER, "month"))
    }

    def assert_right(visitor, query=SLOW):
        chart = visitor.page(query, afresh=True)["figure"]
        drawn = next(trace["y"] for trace in chart["data"] if trace.get("name") == "Aldavia")
        assert np.allclose([y for y in drawn if y is not None], expected[query], atol=1e-4)

    return assert_right


def under_way(visitor, query=SLOW):
    return wait_until(lambda: (pending := visitor.pending(query)) and pending["share"] > 0.02 and pending)


def helpers(server):
    return [
        child for child in psutil.Process(server.pid).children() if "spawn_main" in " ".join(child.cmdline())
    ]


def upload(visitor):
    key = visitor.session.post(visitor.url + "uploads", files={"files": ("a.csv", CSV)}, headers=PAGE).json()[
        "id"
    ]
    wait_until(
        lambda: visitor.session.put(f"{visitor.url}uploads/{key}", json={}, headers=PAGE).status_code == 200
    )
    return f"?data={key}"


def test_other_pages_are_served_during_a_fit_and_a_killed_helper_is_replaced(tmp_path, assert_right):
    with serving(DGM_HOME=tmp_path) as server:
        visitor = Visitor(server.url)
        under_way(visitor)
        assert_right(Visitor(server.url), OTHER)
        assert visitor.pending(SLOW)
        for helper in helpers(server):
            helper.kill()
        assert_right(visitor)


def test_cancelling_stops_a_fit_unless_another_waits_for_it(tmp_path):
    query = SLOW.replace("day", "hour") + "&until=2014"  # far longer than this test
    with serving(DGM_HOME=tmp_path) as server:
        visitor = Visitor(server.url)
        key = under_way(visitor, query)["key"]
        working = helpers(server)
        visitor.session.post(server.url + "cancel", key)
        until = time.monotonic() + 2.5
        wait_until(lambda: Visitor(server.url).pending(query) and time.monotonic() > until)
        assert all(helper.is_running() for helper in working)
        visitor.session.post(server.url + "cancel", key)
        wait_until(lambda: not all(helper.is_running() for helper in working), 10)


def test_extreme_settings_are_refused_or_cut_short(tmp_path):
    with serving(DGM_HOME=tmp_path, DGM_FIT_SECONDS=0.5) as server:
        visitor = Visitor(server.url)
        assert "limit of 50,000" in str(visitor.page("?data=simulated&period=hour")["parts"])
        assert "longer than the server's limit" in str(visitor.page(SLOW)["parts"])


def test_a_killed_server_loses_no_upload_and_leaves_no_helper(tmp_path, assert_right):
    with serving(DGM_HOME=tmp_path) as server:
        link = upload(visitor := Visitor(server.url))
        under_way(visitor)
        working = helpers(server)
        server.kill()
        wait_until(
            lambda: all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in working)
        )
    with serving(DGM_HOME=tmp_path) as server:
        assert_right(visitor := Visitor(server.url))
        assert visitor.page(link)["texts"]["title"].startswith("B: ")


@pytest.mark.parametrize("fault", ["unwritable", "full"])
def test_a_cache_folder_that_takes_nothing(tmp_path, assert_right, fault):
    command = (*DGM, "serve")
    if fault == "unwritable":  # a file in the folder's place stops even root
        (tmp_path / "cache").touch()
    else:  # writes fail part-way, as on a full disk
        command = ("sh", "-c", 'ulimit -f 100; exec "$@"', "sh", *command)
    with serving(command=command, DGM_HOME=tmp_path) as server:
        link = upload(visitor := Visitor(server.url))
        assert_right(visitor, OTHER)
        assert_right(visitor)
        assert visitor.page(link)["texts"]["title"].startswith("B: ")
    assert not list(tmp_path.glob("cache/*wz_cache"))


@pytest.fixture
def team(tmp_path):
    """Two servers that share Redis and a folder; `team.worker()` starts a worker."""
    with ExitStack() as team:
        team.port, team.redis_only = free_port(), team.enter_context(ExitStack())
        team.redis = team.redis_only.enter_context(redis_server(team.port))
        shared = {"DGM_HOME": tmp_path, "DGM_REDIS_URL": f"redis://127.0.0.1:{team.port}"}
        team.servers = [team.enter_context(serving("simulated", **shared)) for _ in range(2)]
        team.worker = lambda: team.enter_context(running(*DGM, "worker", **shared))
        yield team


def test_twenty_requests_to_two_servers_compute_a_fit_once_on_a_worker(team, assert_right):
    team.worker()
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda server: assert_right(Visitor(server.url)), team.servers * 10))
    # Every writing of a result names its slices afresh.
    slices = {tuple(key.split(b"/")[:2]) for key in team.redis.keys("dgm:*/*/*/*")}
    assert len(slices) == len({key for key, _ in slices}) > 0
    assert team.redis.info("commandstats")["cmdstat_incrby"]["calls"] == 1  # attempts begun
    assert not any(helpers(server) for server in team.servers)


def test_a_killed_worker_is_made_up_for(team, assert_right):
    worker = team.worker()
    under_way(visitor := Visitor(team.servers[0].url))
    for process in [*psutil.Process(worker.pid).children(), worker]:
        process.kill()
    team.worker()
    assert_right(visitor)


def test_redis_goes_away_and_comes_back(team, assert_right):
    team.worker()
    first, second = (Visitor(server.url) for server in team.servers)
    link = upload(first)
    assert_right(first, OTHER)
    under_way(first)
    team.redis_only.close()
    assert_right(first)
    assert_right(second, OTHER)
    assert second.page(link)["texts"]["title"].startswith("B: ")

    redis = team.redis_only.enter_context(redis_server(team.port))
    wait_until(lambda: second.pending(SLOW + "&discount=0.9") and redis.keys("dgm:*/lock"))
    assert not second.page(SLOW + "&discount=0.9")["shown"]["flags"].get("failed")
    first.session.delete(f"{first.url}uploads/{link[6:]}", headers=PAGE)
    assert "deleted" in str(second.page(link)["parts"])


def test_under_a_path_prefix_every_address_has_it(tmp_path):
    with serving("simulated", DGM_HOME=tmp_path, DGM_URL_PREFIX="/tools/dgm") as server:
        assert server.url.endswith("/tools/dgm/")
        visitor = Visitor(server.url)
        addresses = re.findall(r'(?:src|href)="([^"]+)"', visitor.session.get(server.url).text)
        for address in (urljoin(server.url, one) for one in addresses):
            assert address.startswith(server.url) and visitor.session.get(address).ok
        assert visitor.page("")["figure"]
