import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from dgm import folders
from dgm.web.backend import tasks
from dgm.web.scene import resolve
from tests.support import ROOT


@pytest.fixture
def fits(monkeypatch):
    calls, estimate = [], tasks.estimate
    monkeypatch.setitem(tasks._WORK, "estimates", lambda *args: calls.append(args) or estimate(*args))
    return calls


def path_of(backend, query="?data=simulated"):
    return backend.wait_for(lambda: resolve(query, backend).estimates.by_actor[3]["effect"])


def test_simultaneous_requests_fit_once(new_backend, fits):
    backends = [new_backend(), new_backend()] * 10
    with ThreadPoolExecutor(20) as pool:
        paths = list(pool.map(path_of, backends))
    assert len(fits) == 1
    assert all(np.array_equal(path, paths[0]) for path in paths)


def test_neither_a_restart_nor_other_actors_refit(new_backend, fits):
    path_of(new_backend())
    path_of(new_backend(), "?data=simulated&actor=Dornholm&from=2012")
    assert len(fits) == 1


def test_settings_and_model_version_are_in_the_key(new_backend, fits, monkeypatch):
    backend = new_backend()
    path_of(backend)
    path_of(backend, "?data=simulated&discount=0.81")
    monkeypatch.setattr(tasks, "model_version", lambda: "another")
    path_of(backend)
    assert len(fits) == 3


@pytest.mark.parametrize("smallest", [0, 200_000], ids=["all", "slices"])
def test_damaged_entries_are_recomputed(new_backend, fits, smallest):
    before = path_of(new_backend())
    for path in (folders.home() / "cache").iterdir():
        if path.stat().st_size > smallest:
            path.write_bytes(path.read_bytes()[:100])
    assert np.array_equal(path_of(new_backend()), before)
    assert len(fits) == 2


def test_the_server_itself_never_imports_pandas(tmp_path, keds):
    """Plotly's JSON encoder fails while another thread is half-way through importing it."""
    script = """
import sys, time
from dgm.web.app import create_app
from dgm.web.page.drawing import draw
from dgm.web.view import TAB_NAMES
for sources in (["casia"], ["tests/events/awkward/spreadsheet.csv"], ["tests/events/awkward/odd_codes.tab"]):
    backend = create_app(sources).server.extensions["dgm"]
    for tab in TAB_NAMES:
        while "pending" in draw(backend, {"query": f"?view={tab}&at=@1"}):
            time.sleep(0.05)
sys.exit("pandas" in sys.modules)
"""
    subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, env=os.environ | {"DGM_HOME": str(tmp_path)}, check=True
    )
