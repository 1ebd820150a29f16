import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.metrics import average_precision_score, log_loss

import dgm
from dgm.analysis.forecasts import MODELS, one_step_forecasts
from dgm.events.simulated import simulate
from dgm.graphs import to_graphs
from dgm.settings import Settings
from tests.support import events_of, random_graphs

GRAPHS = random_graphs(0, 20, 24)


def forecasts_of(events):
    return list(one_step_forecasts(events, to_graphs(events, "month"), Settings(), rivals=True))


def test_scrambling_the_future_changes_no_earlier_forecast():
    scrambled = np.concatenate([GRAPHS[:15], random_graphs(1, 20, 9, density=0)])
    for before, after in zip(
        forecasts_of(events_of(GRAPHS)), forecasts_of(events_of(scrambled)), strict=True
    ):
        for model in MODELS:
            assert np.array_equal(before.log_odds[model], after.log_odds[model]) == (before.period <= 15)


def test_scores_agree_with_scikit_learn_and_leave_out_gaps():
    events = events_of(GRAPHS, uncovered=[17])
    scored = [f for f in forecasts_of(events) if 12 <= f.period < 24]
    scores, y = dgm.score(events), np.concatenate([f.y for f in scored])
    assert len(scores.by_period) == 11 * 4
    for model, loss, precision in scores.overall.itertuples(index=False):
        p = expit(np.concatenate([f.log_odds[model] for f in scored]))
        assert_allclose(loss, log_loss(y, p))
        assert_allclose(precision, average_precision_score(y, p), atol=1e-3)
        table = scores.calibration.query("model == @model")
        assert_allclose(table["pairs"] @ table[["observed", "forecast"]], [y.sum(), p.sum()], rtol=1e-3)


@pytest.mark.parametrize(
    ("name", "limit", "tuned_smoothing"), [("casia", 0.00900, 0.00976), ("gulf", 0.01125, 0.01218)]
)
def test_pairs_reach_the_target_against_a_strong_rival(keds, run, name, limit, tuned_smoothing):
    scores = pd.read_csv(io.StringIO(run("score", name)), index_col="model")
    assert tuple(scores.index) == MODELS
    assert scores.loc["pairs", "log_loss"] <= limit
    assert scores.loc["smoothing", "log_loss"] <= tuned_smoothing


def test_forecast_lists_the_likeliest_ties_and_marks_new_ones():
    events = events_of(GRAPHS)
    table = dgm.forecast(events, top=1000)
    assert (table["period"] == "1972-01-01").all()
    assert_allclose(table["probability"], np.sort(expit(forecasts_of(events)[-1].log_odds["pairs"]))[::-1])
    source, target = (table[side].str[1:].astype(int) for side in ("source", "target"))
    assert table["new"].tolist() == (~GRAPHS.any(axis=0)[source, target]).tolist()
    own = table[(source == 3) | (target == 3)].head(5).reset_index(drop=True)
    pd.testing.assert_frame_equal(dgm.forecast(events, top=5, actors="A003"), own)


def test_memory_does_not_grow_with_the_periods():
    def peak(periods):
        events = simulate(120, periods, ties=1).rows.to_events()
        tracemalloc.start()
        dgm.score(events)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(45) < 1.15 * peak(15)


def test_limits_are_said():
    with pytest.raises(dgm.InputError, match=r"^period: .*more than 12"):
        dgm.score(events_of(GRAPHS[:12]))
    large = simulate(2500, 14).rows.to_events()
    with pytest.raises(dgm.LimitError, match="up to 2,000 actors"):
        dgm.forecast(large)
    with pytest.raises(dgm.LimitError, match="up to 1,500 actors"):
        dgm.fit(large, smooth=True)
