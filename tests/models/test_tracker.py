from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from dgm.errors import InputError
from dgm.models import DLM, Grid, Likelihoods, Pace, Tracker, count_grid, count_likelihoods, learn_pace
from dgm.models import tracker as module

BAND = (0.5, 0.025, 0.975)
UNEVEN = Grid(np.sinh(np.linspace(-3, 3, 121)))


def levels(counts, dtype=np.float32):
    counts = np.array(counts, dtype=float)[:, None]
    grid = count_grid(np.nan_to_num(counts).max())
    fit = Tracker(grid, Pace(), dtype).hindsight(grid.normal(0, 3), count_likelihoods(grid, counts))
    assert np.isfinite(fit.evidence).all()
    for beliefs in fit.filtered, fit.smoothed:
        np.testing.assert_allclose(beliefs.sum(axis=-1), 1, atol=2e-3)
        assert beliefs.min() >= np.finfo(dtype).tiny  # no denormals
    return np.exp(grid.quantiles(fit.smoothed[:, 0], BAND))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("grid", [Grid.even(-8, 7), count_grid(75)], ids=["even", "uneven"])
def test_agrees_with_an_independent_implementation_on_a_fine_grid(grid, dtype):
    table = np.genfromtxt(Path(__file__).parent / "reference/tracker.csv", delimiter=",", skip_header=1)
    tracker = Tracker(grid, Pace(0.09, 0.35, 0.01, 0.03), dtype)
    fit = tracker.hindsight(grid.normal(0, 3), count_likelihoods(grid, table[:, 1:2]))
    found = np.vstack([grid.quantiles(beliefs[:, 0], BAND) for beliefs in (fit.filtered, fit.smoothed)])
    np.testing.assert_allclose(found.T, np.log(table[:, 2:]), atol=0.04)


def test_agrees_with_summing_over_every_path():
    grid, periods = Grid([-1, 0, 0.5, 2]), 4
    tracker = Tracker(grid, Pace(0.4, 0.5, 0.1, 0.2))
    rows, start = np.random.default_rng(0).random((periods, 4)) * 7, grid.normal(0, 1)
    joint = np.zeros((4,) * periods)
    for path in product(range(4), repeat=periods):
        moves = np.prod(tracker.transition[path[:-1], path[1:]])
        joint[path] = start[path[0]] * moves * np.prod((tracker.emission[list(path)] * rows).sum(axis=1))
    fit = tracker.hindsight(start, Likelihoods(rows, np.arange(periods)[:, None]))
    assert fit.evidence[0] == pytest.approx(np.log(joint.sum()))
    for period in range(periods):
        margin = np.moveaxis(joint, period, 0).reshape(4, -1).sum(axis=1)
        np.testing.assert_allclose(fit.smoothed[period, 0], margin / joint.sum())


@pytest.mark.parametrize("grid", [Grid.even(-8, 8, 0.04), Grid(np.sinh(np.linspace(-3, 3, 301)))])
def test_without_leaps_it_is_the_kalman_smoother(grid):
    seen = np.random.default_rng(1).normal(size=25).cumsum() * 0.3
    rows = stats.norm.pdf(seen[:, None], grid.points, 0.5)
    seen[7], rows[7] = np.nan, 1
    tracker = Tracker(grid, Pace(0.3, 0.4, 0, 0))
    fit = tracker.hindsight(grid.normal(0, 1), Likelihoods(rows, np.arange(25)[:, None]))
    kalman = DLM(
        design=[1], observation_variance=0.41, evolution=1, evolution_variance=0.09, prior_mean=[0],
        prior_covariance=0.91,
    ).filter(seen)  # fmt: skip
    for beliefs, normal in (fit.filtered, kalman.filtered), (fit.smoothed, kalman.smooth()):
        mean, variance = grid.moments(beliefs[:, 0])
        np.testing.assert_allclose(mean, normal.mean[:, 0], atol=0.005)
        np.testing.assert_allclose(variance, normal.covariance[:, 0, 0], atol=0.005)


@pytest.mark.parametrize("sd", [0, 0.02, 0.6])
def test_a_blur_keeps_its_mean_and_variance_on_an_uneven_grid(sd):
    step = UNEVEN.points - UNEVEN.points[75]
    np.testing.assert_allclose(UNEVEN.blur(sd)[75] @ step[:, None] ** [0, 1, 2], [1, 0, sd**2], atol=1e-9)


def test_the_forecast_has_the_variance_of_the_model():
    grid = Grid.even(-25, 25, 0.25)
    tracker, at_zero = Tracker(grid, Pace(0.2, 0.5, 0.1, 0.03)), np.eye(len(grid))[100]
    leap = 0.8 * 1.5**2 + 0.2 * 4**2
    assert tracker.forecast(at_zero) @ grid.points**2 == pytest.approx(0.9 * 0.04 + 0.25 + 0.13 * leap, 1e-4)
    assert tracker.forecast(at_zero, leaps=False) @ grid.points**2 == pytest.approx(0.29, 1e-4)
    np.testing.assert_allclose(tracker.about_z(tracker.predict(at_zero)), tracker.forecast(at_zero))


def test_stepping_batching_and_blocks_give_the_same(monkeypatch):
    monkeypatch.setattr(module, "BLOCK_CELLS", 1)
    grid = count_grid(60)
    seen = count_likelihoods(grid, np.random.default_rng(2).poisson(np.arange(40), (9, 40)))
    tracker, start = Tracker(grid, Pace()), grid.normal(0, 3)
    whole = tracker.hindsight(start, seen)
    predicted, evidence = start, 0
    for period, which in enumerate(seen.which):
        step = tracker.update(predicted, seen.rows, which)
        np.testing.assert_allclose(step.beliefs, whole.filtered[period], atol=1e-9)
        predicted, evidence = tracker.predict(step.beliefs), evidence + step.evidence
    for other in evidence, tracker.evidence(start, seen), tracker.filter(start, seen).evidence:
        np.testing.assert_allclose(other, whole.evidence)
    blocks = [fit.smoothed for _, fit in tracker.hindsight_in_blocks(start, seen)]
    assert len(blocks) == 3
    np.testing.assert_allclose(np.concatenate(blocks, axis=1), whole.smoothed)


@pytest.mark.parametrize(("drift", "noise"), [(0.04, 0.7), (0.28, 0.15)])
def test_learning_finds_the_pace(drift, noise):
    random = np.random.default_rng(3)
    level = 3 + random.normal(0, drift, (60, 60)).cumsum(axis=0)
    counts = random.poisson(np.exp(level + random.normal(0, noise, level.shape)))
    grid = count_grid(counts.max())
    pace = learn_pace(grid, grid.normal(0, 3), count_likelihoods(grid, counts), np.float32)
    assert (pace.drift, pace.noise) == (drift, noise)
    assert max(pace.shifts, pace.bursts) <= 0.003


def test_with_nothing_seen_the_pace_stays():
    grid = count_grid(1)
    for counts in np.zeros((5, 0)), np.full((5, 3), np.nan):
        assert learn_pace(grid, grid.normal(0, 3), count_likelihoods(grid, counts), np.float32) == Pace()


def test_extreme_series_give_sensible_levels():
    np.testing.assert_allclose(levels([1e7] * 20)[0], 1e7, rtol=0.07)
    leaping = levels([0] * 10 + [1e7] * 10 + [0] * 10)[0]
    assert leaping[5] < 0.2
    assert leaping[15] == pytest.approx(1e7, rel=0.1)
    assert leaping[25] < 0.2
    level, low, high = levels([12])[:, 0]
    assert low < 8 < level < 14 < high
    np.testing.assert_allclose(np.log(levels([np.nan] * 4)[0]), 0, atol=0.8)
    assert levels([0] * 5000)[2].max() < 0.1


def test_exposure_scales_the_rate_and_none_is_a_gap():
    grid = count_grid(400)
    seen = count_likelihoods(grid, [[100], [3], [100]], [0.25, 0, 1])
    quarter, gap, whole = seen.rows[seen.which[:, 0]]
    assert np.exp(grid.points[[quarter.argmax(), whole.argmax()]]) == pytest.approx([400, 100], rel=0.07)
    assert (gap == 1).all()


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: Grid([0, 0, 1]), "points"),
        (lambda: Tracker(UNEVEN, Pace(drift=-1)), "drift"),
        (lambda: Tracker(UNEVEN, Pace(bursts=2)), "bursts"),
        (lambda: count_likelihoods(UNEVEN, [[1.5]]), "whole"),
        (lambda: count_likelihoods(UNEVEN, [1, 2]), "shape"),
        (lambda: Tracker(UNEVEN, Pace()).update(UNEVEN.normal(0, 1), np.zeros((1, 121))), "above 0"),
        (lambda: Tracker(UNEVEN, Pace()).filter(np.ones(3), count_likelihoods(UNEVEN, [[1]])), "start"),
    ],
)
def test_impossible_arguments_are_named(call, named):
    with pytest.raises(InputError, match=named):
        call()
