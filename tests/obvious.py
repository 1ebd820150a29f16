"""docs/model.md, as slowly and plainly as it can be written: dense F, explicit inverses, γ kept."""

import numpy as np
from scipy.special import expit, logsumexp, softmax


def design(g):
    identity = np.eye(g)
    return np.array([[*identity[i], *identity[j], 1] for i in range(g) for j in range(g) if i != j])


def log_likelihood(F, y, theta):
    return y @ (F @ theta) - np.logaddexp(0, F @ theta).sum()


def update(F, y, a, R_inv):
    def objective(theta):
        return log_likelihood(F, y, theta) - (theta - a) @ R_inv @ (theta - a) / 2

    m = a
    for _ in range(500):
        p = expit(F @ m)
        U = F.T @ (F * (p * (1 - p))[:, None])
        step = np.linalg.inv(R_inv + U) @ (F.T @ (y - p) - R_inv @ (m - a))
        if abs(step).max() < 1e-9:
            return m, R_inv + U, 2 * (objective(m) - objective(a)) / np.trace(np.linalg.inv(R_inv + U) @ U)
        while objective(m + step) < objective(m) - 1e-9:
            step /= 2
        m = m + step
    raise AssertionError("no convergence")


def obvious_filter(graphs, uncovered=(), discount=0.8, threshold=4):
    g = len(graphs[0])
    F, P0 = design(g), np.diag([1 / 4] * (2 * g) + [1 / 100])
    steps, had_tie = [], False
    for t, graph in enumerate(graphs):
        y = np.asarray(graph, dtype=float)[~np.eye(g, dtype=bool)] * (t not in uncovered)
        step = {"misfit": np.nan, "log_loss": np.nan, "reinitialised": False, "gap": False, "a": None}
        if had_tie:
            a, R_inv = steps[-1]["m"], discount * np.linalg.inv(steps[-1]["C"]) + (1 - discount) * P0
            step |= {"a": a, "R": np.linalg.inv(R_inv)}
            if t in uncovered and expit(F @ a).sum() > 10:
                m, C_inv, step["gap"] = a, R_inv, True
            else:
                m, C_inv, step["misfit"] = update(F, y, a, R_inv)
                step["log_loss"] = -log_likelihood(F, y, a) / len(y)
                step["reinitialised"] = step["misfit"] > threshold
        step["started"] = not had_tie or step["reinitialised"]
        if step["started"]:
            m, C_inv, _ = update(F, y, np.zeros(2 * g + 1), P0)
        had_tie = had_tie or y.any()
        steps.append(step | {"m": m, "C": np.linalg.inv(C_inv)})
    return steps


def reported(m, C):
    """Senders, receivers and the density in one vector, and their standard deviations."""
    g = len(m) // 2
    values, jacobian = m.copy(), np.eye(len(m))
    for role in (slice(0, g), slice(g, 2 * g)):
        level = logsumexp(m[role]) - np.log(g)
        values[role] -= level
        values[-1] += level
        jacobian[role, role] -= softmax(m[role])
        jacobian[-1, role] = softmax(m[role])
    return values, np.sqrt(np.diag(jacobian @ C @ jacobian.T))


def as_reported(fit):
    """A dgm.Fit in the form of `reported`, one row a period."""

    def wide(suffix):
        roles = [
            fit.paths.pivot(index="period", columns="actor", values=r + suffix)
            for r in ("sender", "receiver")
        ]
        return np.column_stack([*roles, fit.periods["density" + suffix]])

    return wide(""), wide("_sd")
