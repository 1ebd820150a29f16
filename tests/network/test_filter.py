import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import dgm
from benchmarks.textbook import textbook_filter
from dgm.events.simulated import simulate
from dgm.graphs import to_graphs
from dgm.models import scoring
from tests.obvious import as_reported, obvious_filter, reported
from tests.support import SHARED, events_of, random_graphs, require


def check(graphs, uncovered=(), **settings):
    fit = dgm.fit(events_of(graphs, uncovered), **settings)
    steps = obvious_filter(graphs, uncovered, **settings)
    expected = np.array([reported(step["m"], step["C"]) for step in steps]).swapaxes(0, 1)
    assert_allclose(as_reported(fit), expected, atol=1e-5, rtol=0)
    for column in ("misfit", "log_loss", "reinitialised", "gap"):
        assert_allclose(fit.periods[column], [step[column] for step in steps], atol=1e-5, rtol=1e-6)
    return fit


@given(
    seed=st.integers(0, 1000),
    actors=st.integers(2, 12),
    periods=st.integers(1, 8),
    density=st.floats(-6, 4),
    spread=st.floats(0, 3),
    discount=st.sampled_from([0.05, 0.8, 1.0]),
    threshold=st.sampled_from([0.7, 4, np.inf]),
)
def test_agrees_with_the_obvious_filter(seed, actors, periods, density, spread, discount, threshold):
    check(random_graphs(seed, actors, periods, density, spread), discount=discount, threshold=threshold)


@pytest.mark.parametrize("actors", [2, 9])
@pytest.mark.parametrize("pattern", ["0", "1", "000", "111", "0011", "111000111"])
def test_empty_and_complete_graphs(actors, pattern):
    check([np.full((actors, actors), int(tie)) for tie in pattern])


def test_starts_afresh_until_there_is_a_tie():
    graphs = random_graphs(1, 8, 5)
    graphs[:2] = False
    periods = check(graphs).periods
    assert periods["misfit"].isna().tolist() == [True, True, True, False, False]
    assert not periods["reinitialised"].any()


def test_a_period_without_events_is_a_gap_only_if_ties_were_expected():
    busy = check(random_graphs(2, 12, 8, density=-1), uncovered=(3, 4)).periods
    quiet = check(random_graphs(2, 5, 8, density=-2), uncovered=(3, 4)).periods
    assert busy.index[busy["gap"]].tolist() == [3, 4]
    assert not quiet["gap"].any()


def test_500_silent_periods():
    graphs = np.zeros((502, 3, 3), dtype=bool)
    graphs[0, 0, 1] = graphs[-1, 1, 2] = True
    values, sds = as_reported(check(graphs, uncovered=range(1, 501)))
    assert np.isfinite(values).all()
    assert sds.max() < 11


def test_finds_the_planted_breaks_and_nothing_else():
    periods = dgm.fit(dgm.load("simulated")).periods
    assert tuple(periods.index[periods["reinitialised"]]) == simulate().breaks


def test_failure_to_converge_is_an_error(monkeypatch):
    monkeypatch.setattr(scoring, "MAX_STEPS", 1)
    with pytest.raises(dgm.ConvergenceError):
        dgm.fit(dgm.load("simulated"))


def test_the_benchmarks_textbook_filter_computes_the_same():
    events = simulate(20, 12, breaks=[6], spread=2).rows.to_events()
    misfits = [misfit for *_, misfit in textbook_filter(to_graphs(events, "month"))]
    assert_allclose(dgm.fit(events).periods["misfit"], misfits, atol=1e-5)


def test_casia_agrees_with_the_reference(casia):
    fit = dgm.fit(casia)
    for name, table, keys in (
        ("periods", fit.periods, ["period"]),
        ("paths", fit.paths, ["period", "actor"]),
    ):
        reference = pd.read_csv(require(SHARED / f"reference/casia_{name}.csv"), parse_dates=["period"])
        reference = reference.set_index(keys).filter(regex="^(?!smoothed)")
        ours = table.set_index(keys).loc[reference.index, reference.columns]
        assert_allclose(ours.astype(float), reference.astype(float), atol=1e-5, rtol=0)


@pytest.mark.parametrize(("name", "gaps"), [("turkey", 7), ("balkans", 1), ("gulf", 0)])
def test_gaps_in_the_real_series(keds, name, gaps):
    assert dgm.fit(dgm.load(name)).periods["gap"].sum() == gaps
