"""Hindsight, the older approaches and the static fit, against the obvious filter."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit, xlogy

import dgm
from dgm.models import DGLM, Binomial
from dgm.network import filter as graph_filter
from dgm.network.design import design, prior_precision, response
from tests.obvious import as_reported, obvious_filter, reported
from tests.support import SHARED, events_of, random_graphs, require


def assert_reports(fit, states):
    expected = np.array([reported(*state) for state in states]).swapaxes(0, 1)
    assert_allclose(as_reported(fit), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("smooth", [False, True])
def test_the_general_dglm_on_the_sparse_design_is_the_graph_filter(smooth):
    graphs, P0 = random_graphs(3, 15, 10), prior_precision(15)
    model = DGLM(Binomial(), prior_mean=np.zeros(31), prior_precision=P0, discount=0.8, floor=P0)
    general = model.filter(design(15), [response(graph) for graph in graphs])
    states = general.smooth() if smooth else general.filtered
    assert_reports(dgm.fit(events_of(graphs), threshold=None, smooth=smooth), zip(*states, strict=True))


@given(
    seed=st.integers(0, 999), actors=st.integers(2, 12), periods=st.integers(1, 12), density=st.floats(-5, 1)
)
def test_hindsight_is_the_obvious_smoother(seed, actors, periods, density):
    graphs, uncovered = random_graphs(seed, actors, periods, density), range(periods)[2:-1:4]
    steps = obvious_filter(graphs, uncovered, threshold=1.3)
    states = [(step["m"], step["C"]) for step in steps]
    for t in reversed(range(periods - 1)):
        if not steps[t + 1]["started"]:
            (m, C), (s, S), R = states[t], states[t + 1], steps[t + 1]["R"]
            B = C @ np.linalg.inv(R)
            states[t] = m + B @ (s - m), C + B @ (S - R) @ B.T
    assert_reports(dgm.fit(events_of(graphs, uncovered), threshold=1.3, smooth=True), states)


@pytest.mark.parametrize("dense_up_to", [np.inf, 0], ids=["dense", "low rank"])
@pytest.mark.parametrize(
    ("restart", "folder"), [("confirmed", "reference/current"), ("at-once", "reference")]
)
def test_hindsight_agrees_with_the_reference(casia, monkeypatch, restart, folder, dense_up_to):
    monkeypatch.setattr(graph_filter, "DENSE_UP_TO", dense_up_to)
    fit = dgm.fit(casia, restart=restart, smooth=True)
    reference = pd.read_csv(require(SHARED / folder / "casia_paths.csv"), parse_dates=["period"])
    both = reference.filter(regex="period|actor|smoothed").merge(fit.paths)
    assert len(both) == len(reference)
    assert_allclose(
        both[["sender", "sender_sd"]], both[["smoothed_sender", "smoothed_sender_sd"]], atol=1e-5, rtol=0
    )


@pytest.mark.parametrize(("method", "discount"), [("snapshots", 0), ("smoothing", 0.8)])
def test_older_approaches_are_the_start_step_on_other_data(method, discount):
    graphs = random_graphs(4, 10, 6)
    smoothed = graphs.astype(float)
    for t in range(1, 6):
        smoothed[t] = discount * smoothed[t - 1] + (1 - discount) * graphs[t]
    starts = [obvious_filter([graph])[0] for graph in smoothed]
    assert_reports(dgm.fit(events_of(graphs), method=method), [(start["m"], start["C"]) for start in starts])


@pytest.mark.parametrize(
    "form",
    [np.asarray, sparse.coo_array, lambda graph: pd.DataFrame(graph).iloc[:, ::-1], lambda g: events_of([g])],
)
def test_static_fit(form):
    (graph,) = random_graphs(5, 9, 1, density=-1)
    (start,), fitted = obvious_filter([graph]), dgm.fit_static(form(graph))
    values, sds = reported(start["m"], start["C"])
    assert_allclose(
        [*fitted.effects["sender"], *fitted.effects["receiver"], fitted.density], values, atol=1e-5
    )
    assert_allclose(fitted.effects["receiver_sd"], sds[9:18], atol=1e-5)


def test_static_fit_counts_undirected_events_both_ways():
    graph = np.triu(random_graphs(5, 9, 1, density=-1)[0])
    events = events_of([graph])
    undirected = dgm.fit_static(replace(events, origin=replace(events.origin, directed=False)))
    both_ways = dgm.fit_static(graph | graph.T)
    assert_allclose(undirected.effects[["sender", "receiver"]], both_ways.effects[["sender", "receiver"]])
    assert undirected.density == pytest.approx(both_ways.density)


def test_partners_and_surprise():
    graphs = random_graphs(6, 7, 4, density=-1)
    last, table = obvious_filter(graphs)[-1], dgm.fit(events_of(graphs), method="filter").partners.tail(7)

    def partners(state):
        p = expit(state[:7, None] + state[7:14] + state[14]) * (1 - np.eye(7))
        return np.array([p.sum(axis=1), p.sum(axis=0)])

    k, e = np.array([graphs[-1].sum(axis=1), graphs[-1].sum(axis=0)]), partners(last["a"])
    assert_allclose(table[["sender_seen", "receiver_seen"]].T, k)
    assert_allclose(table[["sender_expected", "receiver_expected"]].T, partners(last["m"]), atol=1e-5)
    assert_allclose(table["surprise"], 2 * (xlogy(k, k / e) - k + e).sum(axis=0), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "period", "leaders"),
    [
        ("casia", "1992-01", ["TAJ"]),
        ("casia", "1998-08", ["SUD", "USA"]),
        ("gulf", "1990-08", ["IRQ", "KUW"]),
    ],
)
def test_who_moved(keds, name, period, leaders):
    table = dgm.fit(dgm.load(name)).partners
    assert table[table["period"] == period].nlargest(len(leaders), "surprise")["actor"].tolist() == leaders
