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


def obvious_filter(graphs, uncovered=(), discount=0.8, threshold=4, restart="confirmed"):
    """It never looks ahead: once a break is confirmed, it goes back and rewrites the periods since."""
    g = len(graphs[0])
    F, P0 = design(g), np.diag([1 / 4] * (2 * g) + [1 / 100])
    ys = [np.asarray(y, float)[~np.eye(g, dtype=bool)] * (t not in uncovered) for t, y in enumerate(graphs)]

    def faded(precision):
        return discount * precision + (1 - discount) * P0

    def settle(t, m, C_inv):
        steps[t] |= {"m": m, "C": np.linalg.inv(C_inv)}

    def start(t):
        settle(t, *update(F, ys[t], np.zeros(2 * g + 1), P0)[:2])
        steps[t]["started"] = True

    def prediction(t):
        R_inv = faded(np.linalg.inv(steps[t - 1]["C"]))
        steps[t]["R"] = np.linalg.inv(R_inv)
        return steps[t - 1]["m"], R_inv

    steps, shock, failed = [], None, None
    for t, y in enumerate(ys):
        step = dict.fromkeys(["started", "reinitialised", "shock", "gap"], False)
        step |= {"misfit": np.nan, "log_loss": np.nan, "a": None}
        steps.append(step)
        if not np.any(ys[:t]):
            start(t)
            continue
        step["a"] = steps[t - 1]["m"]
        if shock is not None:
            failed = failed[0], faded(failed[1])
        if t in uncovered and expit(F @ step["a"]).sum() > 10:
            step["gap"] = True
            settle(t, *prediction(t))
            continue
        step["log_loss"] = -log_likelihood(F, y, step["a"]) / len(y)
        if shock is not None and update(F, y, *failed)[2] > threshold:
            steps[shock] |= {"shock": False, "reinitialised": True}
            start(shock)
            for gap in range(shock + 1, t):
                settle(gap, *prediction(gap))
        shock, failed = None, prediction(t)
        m, C_inv, step["misfit"] = update(F, y, *failed)
        settle(t, m, C_inv)
        if step["misfit"] > threshold and restart == "at-once":
            step["reinitialised"] = True
            start(t)
        elif step["misfit"] > threshold:
            shock, step["shock"] = t, True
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
