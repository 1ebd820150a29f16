import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from dgm import InputError
from dgm.models import DGLM, DLM, Gaussian

LEVEL = {
    "design": [1],
    "observation_variance": 2,
    "evolution_variance": 0.5,
    "prior_mean": [0],
    "prior_covariance": 9,
}


def random_model(seed, periods, observations=2, size=3):
    random = np.random.default_rng(seed)

    def covariances(n):
        roots = random.standard_normal((periods, n, n))
        return roots @ roots.mT + 0.1 * np.eye(n)

    return {
        "design": random.standard_normal((periods, observations, size)),
        "observation_variance": covariances(observations),
        "evolution": 0.5 * random.standard_normal((periods, size, size)),
        "evolution_variance": covariances(size),
        "prior_mean": random.standard_normal(size),
        "prior_covariance": covariances(size)[0],
    }, random.standard_normal((periods, observations))


def by_statsmodels(model, y):
    """Its G[t] and W[t] lead out of period t, and its prior is for the first period."""
    G, W = model["evolution"], model["evolution_variance"]
    theirs = KalmanSmoother(y.shape[1], len(G[0]))
    theirs.bind(y.copy())
    theirs["selection"] = np.eye(len(G[0]))
    matrices = {"design": model["design"], "obs_cov": model["observation_variance"]}
    for name, value in (matrices | {"transition": np.roll(G, -1, 0), "state_cov": np.roll(W, -1, 0)}).items():
        theirs[name] = np.moveaxis(value, 0, -1).copy()
    theirs.initialize_known(G[0] @ model["prior_mean"], G[0] @ model["prior_covariance"] @ G[0].T + W[0])
    return theirs.smooth()


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_statsmodels(seed):
    model, y = random_model(seed, 20)
    y[3], y[7, 0], y[16:] = np.nan, np.nan, np.nan
    fit, theirs = DLM(**model).filter(y[:16]), by_statsmodels(model, y)
    for ours, mean, covariance in (
        (fit.filtered, theirs.filtered_state[:, :16], theirs.filtered_state_cov[..., :16]),
        (fit.predicted, theirs.predicted_state[:, :16], theirs.predicted_state_cov[..., :16]),
        (fit.smooth(), theirs.smoothed_state[:, :16], theirs.smoothed_state_cov[..., :16]),
        (fit.forecast(4), theirs.forecasts[:, 16:], theirs.forecasts_error_cov[..., 16:]),
    ):
        assert_allclose(ours.mean, mean.T, atol=1e-8)
        assert_allclose(ours.covariance, np.moveaxis(covariance, -1, 0), atol=1e-8)
    assert_allclose(fit.log_likelihood, theirs.llf)


@pytest.mark.parametrize("iterate", [True, False])
def test_a_gaussian_dglm_is_the_dlm(iterate):
    model, y = random_model(5, 15)
    y[4], y[9, 1] = np.nan, np.nan
    exact = DLM(**model | {"observation_variance": [0.5, 2]}).filter(y)
    general = DGLM(
        Gaussian([0.5, 2]),
        prior_precision=np.linalg.inv(model["prior_covariance"]),
        iterate=iterate,
        **{name: model[name] for name in ("prior_mean", "evolution", "evolution_variance")},
    ).filter(model["design"], y)
    for ours, theirs in zip(
        (*general.filtered, *general.smooth()), (*exact.filtered, *exact.smooth()), strict=True
    ):
        assert_allclose(ours, theirs, atol=1e-9)


def test_a_part_of_the_state_may_be_known_exactly():
    known_slope = {"design": [1, 0], "evolution": [[1, 1], [0, 1]], "evolution_variance": [0.5, 0]}
    y = np.array([1.0, 5, 5, 9])
    smoothed = (
        DLM(**LEVEL | known_slope | {"prior_mean": [0, 2], "prior_covariance": [9, 0]}).filter(y).smooth()
    )
    trend = 2 * np.arange(1, 5)
    assert_allclose(smoothed.mean[:, 0], DLM(**LEVEL).filter(y - trend).smooth().mean[:, 0] + trend)


@pytest.mark.parametrize(
    "wrong",
    [
        {"design": [1, 2]},
        {"evolution": [[1, 0], [0, 1]]},
        {"evolution": [1, 1]},  # two periods, for three
        {"evolution_variance": -1},
        {"observation_variance": np.nan},
        {"prior_covariance": "wide"},
    ],
)
def test_errors_name_the_argument(wrong):
    with pytest.raises(InputError, match=f"^{next(iter(wrong))} "):
        DLM(**LEVEL | wrong).filter([1, 2, 3])


def test_tables_and_masked_arrays_are_read_for_their_values():
    masked = DLM(**LEVEL).filter(np.ma.masked_equal([1, -999, 2], -999))
    assert_allclose(masked.filtered.mean, DLM(**LEVEL).filter([1, np.nan, 2]).filtered.mean)
    model = DGLM(Gaussian(), prior_mean=[0], prior_precision=1, discount=0.9)
    assert_allclose(
        model.filter(1, pd.DataFrame({0: [5, 7, 9]})).filtered.mean,
        model.filter([[1]], [5, 7, 9]).filtered.mean,
    )
