import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit

import dgm
from benchmarks.textbook import textbook_filter
from dgm.analysis.estimates import estimate, forecast_probability
from dgm.events.simulated import simulate
from dgm.graphs import to_graphs
from dgm.models import scoring
from dgm.network import filter as graph_filter
from dgm.settings import Settings
from tests.obvious import as_reported, obvious_filter, reported
from tests.support import SHARED, events_of, random_graphs, require


def filter_settings(**settings):
    return Settings(period="month", method="filter", **settings)


def check(graphs, uncovered=(), **settings):
    fit = dgm.fit(events_of(graphs, uncovered), method="filter", **settings)
    steps = obvious_filter(graphs, uncovered, **settings)
    expected = np.array([reported(step["m"], step["C"]) for step in steps]).swapaxes(0, 1)
    assert_allclose(as_reported(fit), expected, atol=1e-5, rtol=0)
    for column in ("misfit", "log_loss", "reinitialised", "shock", "gap"):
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
    restart=st.sampled_from(["confirmed", "at-once"]),
)
def test_agrees_with_the_obvious_filter(seed, actors, periods, density, spread, discount, threshold, restart):
    graphs = random_graphs(seed, actors, periods, density, spread)
    check(graphs, range(periods)[2:-1:3], discount=discount, threshold=threshold, restart=restart)


def upheavals():
    """A passing story in period 4, a lasting change in 8, and another story in the last period."""
    graphs = random_graphs(3, 14, 14, density=-2)
    graphs[4, :8, :8] = graphs[8:, 6:] = graphs[13, :6] = True
    return graphs


@pytest.mark.parametrize("uncovered", [(), (5, 9, 10)])
def test_only_a_shock_that_the_next_period_confirms_is_a_break(uncovered):
    periods = check(upheavals(), uncovered).periods
    assert periods.index[periods["shock"]].tolist() == [4, 13]
    assert periods.index[periods["reinitialised"]].tolist() == [8]


@pytest.mark.parametrize("smooth", [False, True])
def test_ties_keep_the_chance_that_they_were_given_at_the_time(smooth):
    graphs = upheavals()
    estimates = estimate(events_of(graphs, [10]), filter_settings(smooth=smooth))
    source, target = np.nonzero(~np.eye(14, dtype=bool))
    for period, step in enumerate(obvious_filter(graphs, [10])):
        expected = np.full(len(source), np.nan)
        if period not in (0, 10):
            a = step["a"]
            expected = np.where(
                graphs[period, source, target], expit(a[source] + a[14 + target] + a[28]), np.nan
            )
        assert_allclose(forecast_probability(estimates, period, source, target), expected, rtol=1e-5)


def test_the_forecast_after_a_shock_is_the_same_whether_or_not_it_is_confirmed():
    lasting, passing = upheavals()[:10], upheavals()[:10]
    passing[9] = passing[7]
    broke, passed = (estimate(events_of(graphs), filter_settings()) for graphs in (lasting, passing))
    assert broke.totals["reinitialised"][8]
    assert passed.totals["shock"][8]
    assert_allclose(broke.by_period["predicted"], passed.by_period["predicted"], rtol=1e-12)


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
    assert_allclose(dgm.fit(events, method="filter").periods["misfit"], misfits, atol=1e-5)


@pytest.mark.parametrize("dense_up_to", [np.inf, 0], ids=["dense", "low rank"])
@pytest.mark.parametrize(
    ("restart", "folder"), [("confirmed", "reference/current"), ("at-once", "reference")]
)
def test_casia_agrees_with_the_reference(casia, monkeypatch, restart, folder, dense_up_to):
    monkeypatch.setattr(graph_filter, "DENSE_UP_TO", dense_up_to)
    fit = dgm.fit(casia, restart=restart)
    for name, table, keys in (
        ("periods", fit.periods, ["period"]),
        ("paths", fit.paths, ["period", "actor"]),
    ):
        reference = pd.read_csv(require(SHARED / folder / f"casia_{name}.csv"), parse_dates=["period"])
        reference = reference.set_index(keys).filter(regex="^(?!smoothed)")
        ours = table.set_index(keys).loc[reference.index, reference.columns]
        assert_allclose(ours.astype(float), reference.astype(float), atol=1e-5, rtol=0)


@pytest.mark.parametrize(("name", "gaps"), [("turkey", 7), ("balkans", 1), ("gulf", 0)])
def test_gaps_in_the_real_series(keds, name, gaps):
    assert dgm.fit(dgm.load(name)).periods["gap"].sum() == gaps
