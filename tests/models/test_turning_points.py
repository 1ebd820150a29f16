from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from dgm.models import Pace, Tracker, count_grid, count_likelihoods, turning_points
from dgm.models.counts import count_quantiles, count_tails
from dgm.models.turning_points import Kind, follow_counts, forecast_counts

PACE = Pace(0.06, 0.15, 0.01, 0.01)


def changes(counts, pace=PACE, exposure=1):
    found = follow_counts(np.array(counts)[:, None], pace, exposure).changes
    return [(int(change["period"]), Kind(change["kind"]).name.lower()) for change in found]


def restless(seed, series=30, periods=50):
    random = np.random.default_rng(seed)
    shape = (periods, series)
    level = random.uniform(-1, 6, series) + (
        random.normal(0, 1.2, shape) * (random.random(shape) < 0.04)
    ).cumsum(0)
    return random.poisson(np.exp(level + random.normal(0, 1.5, shape) * (random.random(shape) < 0.05)))


def test_the_reference_series_has_its_known_changes():
    counts = np.genfromtxt(Path(__file__).parent / "reference/tracker.csv", delimiter=",", skip_header=1)[
        :, 1
    ]
    found = changes(np.nan_to_num(counts), Pace(0.09, 0.35, 0.01, 0.03), ~np.isnan(counts))
    assert found == [(15, "rise"), (25, "spike"), (35, "rise"), (50, "fall")]


def test_a_change_is_only_high_or_low_until_it_has_had_time_to_last_or_pass():
    calm = [40] * 20
    assert changes([*calm, 200]) == [(20, "high")]
    assert changes([*calm, 2, 40]) == [(20, "low")]
    assert changes([*calm, 200, 40, 40]) == [(20, "spike")]
    assert changes([*calm, 2, 40, 40]) == [(20, "dip")]
    assert changes([*calm, 200, 200, 200, 200]) == [(20, "rise")]
    assert changes([*calm, 200], Pace(0.6, 0, 0.1, 0.001)) == [(20, "high")]


def test_gaps_and_exposure_are_no_changes():
    exposure = np.array([1] * 10 + [0] * 5 + [1, 0.2, 1, 1, 0.1])
    assert changes(100 * exposure, exposure=exposure) == []
    assert changes(exposure * np.repeat([100, 500], 10), exposure=exposure) == [(15, "rise")]


def test_a_short_war_rises_to_its_height_and_not_to_the_calm_after_it():
    counts = np.array([2] * 15 + [200, 200] + [12] * 15)
    rise, fall = follow_counts(counts[:, None], Pace(0.19, 0.15, 0.03, 0.001)).changes
    assert (rise["period"], fall["period"]) == (15, 17)
    assert (rise["after"], fall["before"]) == pytest.approx((200, 200), rel=0.2)


def test_the_return_from_a_spike_is_no_dip(monkeypatch):
    counts, pace = [10] * 20 + [60, 120, 8] + [10] * 6, Pace(0.19, 0.35, 0.03, 0.03)
    assert changes(counts, pace) == [(20, "spike")]
    monkeypatch.setattr(turning_points, "_without_returns", lambda unusual, _: unusual)
    assert (22, "dip") in changes(counts, pace)


def test_probabilities_and_levels_agree_with_sampling_the_beliefs():
    counts, random = np.array([6] * 12 + [17] * 12)[:, None], np.random.default_rng(0)
    (rise,) = follow_counts(counts, PACE).changes
    grid = count_grid(17)
    beliefs = Tracker(grid, PACE).hindsight(grid.normal(0, 3), count_likelihoods(grid, counts)).smoothed[:, 0]
    x = np.array(
        [np.interp(random.random(100_000), np.append(0, row.cumsum()), grid.edges) for row in beliefs]
    )
    q = np.array([np.mean(x[t + 1] > x[t - 2] + np.log(1.25)) for t in range(2, 23)])
    run, roots = np.flatnonzero(q > 0.8) + 2, np.exp(x / 2).mean(axis=1)
    assert rise["probability"] == pytest.approx(q.max(), abs=0.005)
    assert (rise["before"], rise["after"]) == pytest.approx(roots[[run[0] - 2, run[-1] + 1]] ** 2, rel=0.01)
    assert rise["period"] == np.diff(roots).argmax() + 1


@pytest.mark.parametrize("pace", [Pace(0.02, 0, 0.01, 0.03), PACE, Pace(0.4, 1, 0.1, 0.1)])
def test_the_quick_look_misses_no_unusual_count(pace, monkeypatch):
    counts = restless(1, series=150)
    quick = follow_counts(counts, pace).changes
    monkeypatch.setattr(turning_points, "_worth_a_look", lambda _, __, counts, ___: counts >= 0)
    slow = follow_counts(counts, pace).changes
    assert (quick["kind"] > Kind.FALL).sum() > 10
    assert quick[["series", "period", "kind"]].tolist() == slow[["series", "period", "kind"]].tolist()


def test_any_series_can_be_redone_alone():
    counts = restless(2)
    together = follow_counts(counts, PACE)
    for series in range(counts.shape[1]):
        alone = follow_counts(counts[:, [series]], PACE)
        np.testing.assert_allclose(alone.levels[..., 0], together.levels[..., series], rtol=2e-3)
        own = together.changes[together.changes["series"] == series]
        assert alone.changes[["period", "kind"]].tolist() == own[["period", "kind"]].tolist()


@pytest.mark.parametrize(("rate", "exposure"), [(0.3, 1), (8, 1), (900, 0.4)])
def test_forecast_counts_agree_with_scipy(rate, exposure):
    grid, z = count_grid(10 * rate), stats.norm.ppf((np.arange(4000) + 0.5) / 4000, np.log(rate), 0.4)
    forecast, exposed = grid.normal(np.log(rate), 0.4)[None], np.array([exposure])
    counts = np.arange(int(5 * rate * exposure) + 10)
    at_most = stats.poisson.cdf(counts[:, None], exposure * np.exp(z[::4])).mean(axis=1)
    found = count_quantiles(grid, forecast, exposed, [0.025, 0.5, 0.975])[:, 0]
    np.testing.assert_allclose(found, np.searchsorted(at_most, [0.025, 0.5, 0.975]), rtol=0.02)
    tails = [count_tails(grid, forecast, exposed, np.array([count]))[0] for count in found[[0, 2]]]
    low, _, high = found.astype(int)
    np.testing.assert_allclose(tails, [at_most[low], 1 - at_most[high - 1]], rtol=0.15)


def test_a_forecast_uses_nothing_later():
    counts = restless(3, series=4).astype(float)
    changed = np.vstack([counts[:30], counts[30:][::-1]])
    one, other = (forecast_counts(values, PACE, np.ones(51)) for values in (counts, changed))
    np.testing.assert_array_equal(one[:, :30], other[:, :30])
    assert (one[:, 30:] != other[:, 30:]).any()


@pytest.mark.parametrize("counts", [[7], [0, 0], [0] * 5000, [10**7] * 30])
def test_extreme_series_are_steady(counts):
    assert changes(counts) == []
    assert changes(counts, exposure=0) == []
