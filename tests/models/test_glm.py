import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit

from dgm import InputError
from dgm.models import DGLM, Binomial, CollinearityError, Gaussian, Poisson, SeparationError, glm

random = np.random.default_rng(0)
X = np.column_stack([np.ones(80), random.standard_normal((80, 3)) * (random.random((80, 3)) < 0.6)])
OFFSET, TRIALS = random.normal(0, 0.3, 80), random.integers(1, 30, 80)
ETA = X @ [0.3, 1, -0.5, 0] + OFFSET
CASES = {
    "gaussian": (Gaussian(), sm.families.Gaussian(), random.normal(ETA, 2)),
    "bernoulli": (Binomial(), sm.families.Binomial(), random.binomial(1, expit(ETA))),
    "binomial": (Binomial(TRIALS), sm.families.Binomial(), random.binomial(TRIALS, expit(ETA))),
    "poisson": (Poisson(), sm.families.Poisson(), random.poisson(np.exp(ETA))),
    "large counts": (Poisson(), sm.families.Poisson(), random.poisson(np.exp(ETA + 14))),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("form", [np.asarray, sparse.csc_matrix])
def test_agrees_with_statsmodels(case, form):
    family, their_family, y = CASES[case]
    their_y = np.column_stack([y, TRIALS - y]) if case == "binomial" else y
    theirs = sm.GLM(their_y, X, their_family, offset=OFFSET).fit(atol=1e-10, tol_criterion="params")
    ours = glm(form(X), y, family, offset=OFFSET)
    assert_allclose(ours.coefficients, theirs.params, atol=1e-7)
    assert_allclose(ours.standard_errors, theirs.bse, rtol=1e-5)
    assert_allclose(ours.deviance, theirs.deviance, rtol=1e-6)


@pytest.mark.parametrize("case", CASES)
def test_the_units_of_a_column_do_not_matter(case):
    family, _, y = CASES[case]
    units = np.array([1e9, 1e-9, 1e12, 1e7])
    assert_allclose(glm(X * units, y, family).coefficients * units, glm(X, y, family).coefficients, atol=1e-7)


@pytest.mark.parametrize("case", ["bernoulli", "binomial", "poisson"])
def test_a_dglms_first_step_from_a_flat_prior_is_the_glm(case):
    family, _, y = CASES[case]
    first = (
        DGLM(family, prior_mean=np.zeros(4), prior_precision=0, evolution_variance=1).filter(X, [y]).filtered
    )
    static = glm(X, y, family)
    assert_allclose(first.mean[0], static.coefficients)
    assert_allclose(first.covariance[0], static.covariance)


def test_one_scoring_step_is_the_textbooks():
    y = CASES["poisson"][2]
    model = DGLM(Poisson(), prior_mean=np.zeros(4), prior_precision=2, discount=0.5, iterate=False)
    assert_allclose(
        model.filter(X, [y]).filtered.mean[0], np.linalg.solve(np.eye(4) + X.T @ X, X.T @ (y - 1))
    )


LINE = np.column_stack([np.ones(6), [-2, -1, 0, 0, 1, 2]])


@pytest.mark.parametrize(
    ("design", "y", "family", "error"),
    [
        (LINE[[0, 1, 4, 5]], [0, 0, 1, 1], Binomial(), SeparationError),
        (LINE, [0, 0, 0, 1, 1, 1], Binomial(), SeparationError),
        (LINE, [0, 0, 2, 3, 5, 5], Binomial(5), SeparationError),
        (LINE > 0, [3, 1, 2, 4, 0, 0], Poisson(), SeparationError),
        (np.column_stack([X, X[:, 1] / 3 - X[:, 2]]), CASES["poisson"][2], Poisson(), CollinearityError),
        (np.column_stack([X, 0.1 * X[:, 0]]), CASES["gaussian"][2], Gaussian(), CollinearityError),
    ],
)
def test_trouble_is_named_and_a_prior_cures_it(design, y, family, error):
    with pytest.raises(error):
        glm(design, y, family)
    assert np.isfinite(glm(design, y, family, prior_precision=0.1).standard_errors).all()


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: glm(LINE, [1, 2], Poisson()), "y"),
        (lambda: glm(LINE, [np.nan] * 6, Poisson()), "y"),
        (lambda: glm(LINE, [2] * 6, Binomial()), "y"),
        (lambda: glm(LINE * np.nan, [1] * 6, Poisson()), "design"),
        (lambda: glm(LINE, [1] * 6, Binomial([1, 2])), "trials"),
        (lambda: glm(LINE, [1] * 6, "poisson"), "family"),
        (lambda: DGLM(Poisson(), prior_mean=[0], prior_precision=1, discount=0), "discount"),
        (
            lambda: DGLM(Poisson(), prior_mean=[0], prior_precision=1, discount=1).filter(LINE, [[1] * 6]),
            "design",
        ),
    ],
)
def test_errors_name_the_argument(call, named):
    with pytest.raises(InputError, match=f"^{named} "):
        call()
