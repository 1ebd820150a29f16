"""The low-rank back end against the dense one: within 1e-4, with the same markers."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import dgm
from dgm.analysis.estimates import estimate
from dgm.events.series import SERIES
from dgm.events.simulated import simulate
from dgm.network import filter as graph_filter
from dgm.settings import Settings
from tests.support import SHARED, events_of, random_graphs, require


@pytest.fixture
def compare(monkeypatch):
    def compare(events, **settings):
        fits = []
        for dense_up_to in (np.inf, 0):
            monkeypatch.setattr(graph_filter, "DENSE_UP_TO", dense_up_to)
            fits.append(estimate(events, Settings(**settings)))
        dense, low_rank = fits
        for field in ("effect", "sd"):
            assert_allclose(low_rank.by_period[field], dense.by_period[field], atol=1e-4, rtol=0)
        for field in ("expected", "surprise"):
            assert_allclose(low_rank.by_period[field], dense.by_period[field], atol=1e-3, rtol=1e-4)
        for field in ("misfit", "density", "density_sd", "log_loss", "reinitialised", "shock", "gap"):
            assert_allclose(low_rank.totals[field], dense.totals[field], atol=1e-4, rtol=0)
        return dense

    return compare


@pytest.mark.parametrize("name", SERIES)
def test_the_keds_series(keds, compare, name):
    compare(dgm.load(name))


def test_college_messages_and_icews(compare):
    samples = require(SHARED / "data/samples")
    compare(dgm.load(samples / "snap_CollegeMsg.txt"), period="week")
    compare(dgm.load(samples / "icews14_test.txt", source=1, target=3, date=4))


def hard(kind):
    graphs = random_graphs(1, 150, 40, density={"dense": 3}.get(kind, -5), spread={"uneven": 4}.get(kind, 1))
    if kind == "hubs":  # tied to everyone: both ways, only sending, and only receiving
        graphs[:, :3] = graphs[:, :, :2] = graphs[:, :, 3] = True
        graphs[:, :, 2] = graphs[:, 3] = False
    if kind == "silence":
        graphs = np.concatenate([graphs[:5], np.zeros((300, 150, 150), dtype=bool), graphs[5:10]])
    if kind == "breaks":
        graphs[10:20], graphs[20:23], graphs[23:26] = graphs[10:20, ::-1], True, False
    return events_of(graphs)


@pytest.mark.parametrize(
    "settings", [{}, {"discount": 1, "threshold": np.inf}], ids=["usual", "never forgetting"]
)
@pytest.mark.parametrize("kind", ["hubs", "dense", "uneven", "silence", "breaks"])
def test_hard_simulations(compare, kind, settings):
    compare(hard(kind), **settings)


@pytest.mark.parametrize("settings", [{"method": "snapshots"}, {"method": "smoothing"}, {"smooth": True}])
def test_the_other_methods(compare, settings):
    compare(events_of(random_graphs(2, 40, 12, density=-3), uncovered=[5]), **settings)


def test_nothing_holds_a_matrix_of_all_pairs():
    events = simulate(20_000, 5, ties=5).rows.to_events()
    tracemalloc.start()
    estimate(events, Settings())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 / 2  # half a byte a pair
