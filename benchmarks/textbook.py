"""The filter as a careful reader of the textbook would write it: sparse F, dense Cholesky."""

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit

from dgm.network.design import design, prior_precision


def responses(graphs):
    """Each period's y, in the order of the design's rows."""
    for period in range(graphs.timeline.count):
        source, target = graphs.ties(period)
        y = np.zeros(graphs.actors * (graphs.actors - 1))
        y[source * (graphs.actors - 1) + target - (target > source)] = 1
        yield y


def update(F, Ft, y, a, prior):
    def objective(theta):
        eta = F @ theta
        return y @ eta - np.logaddexp(0, eta).sum() - (theta - a) @ prior @ (theta - a) / 2, eta

    theta = a
    value, eta = objective(theta)
    at_prediction = value
    for _ in range(200):
        p = expit(eta)
        weighted = sparse.csr_array((np.repeat(p * (1 - p), 3), F.indices, F.indptr), shape=F.shape)
        U = (Ft @ weighted).toarray()
        factor = linalg.cho_factor(prior + U, lower=True, check_finite=False)
        step = linalg.cho_solve(factor, Ft @ (y - p) - prior @ (theta - a), check_finite=False)
        if np.abs(step).max() <= 1e-6:
            lower = np.tril(linalg.lapack.dpotri(factor[0], lower=True)[0])
            C = lower + np.tril(lower, -1).T
            return theta + step, prior + U, C, 2 * (value - at_prediction) / np.vdot(C, U)
        while (trial := objective(theta + step))[0] < value - 1e-10 * abs(value):
            step /= 2
        theta, (value, eta) = theta + step, trial
    raise ArithmeticError("no convergence")


def textbook_filter(graphs, discount=0.8, threshold=4):
    """Each period's mean, marginal variances and misfit."""
    F = design(graphs.actors)
    Ft = F.T.tocsr()
    floor = prior_precision(graphs.actors)
    ys = list(responses(graphs))
    results, m, precision = [], None, floor

    def faded(precision):
        return discount * precision + (1 - discount) * floor

    for t, y in enumerate(ys):
        misfit, restart = np.nan, m is None
        if m is not None:
            a, prior = m, faded(precision)
            m, precision, C, misfit = update(F, Ft, y, a, prior)
            if misfit > threshold and t + 1 < len(ys):
                restart = update(F, Ft, ys[t + 1], a, faded(prior))[3] > threshold
        if restart:
            m, precision, C, _ = update(F, Ft, y, np.zeros(len(floor)), floor)
        results.append((m, C.diagonal().copy(), misfit))
    return results
