import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import dgm
from dgm.analysis import overview
from dgm.analysis.estimates import estimate
from dgm.analysis.explanation import explain, matching_events
from dgm.analysis.history import EventLog, History
from dgm.analysis.network_map import network_map
from dgm.analysis.partners import main_partners
from dgm.settings import Settings
from tests.obvious import obvious_filter
from tests.support import events_of, random_graphs

GRAPHS = random_graphs(7, 12, 6, density=-2.5)


def explained(events, period):
    estimates = estimate(events, Settings())
    period = estimates.timeline.locate(period)
    return explain(estimates, EventLog.of(events), History.of(events, Settings()), period)


def test_unexpected_ties_have_the_predicted_probabilities():
    a = obvious_filter(GRAPHS)[4]["a"]
    probability, new = expit(a[:12, None] + a[12:24] + a[24]), GRAPHS[4] & ~GRAPHS[:4].any(axis=0)
    found = explained(events_of(GRAPHS), "1970-05")
    assert_allclose(
        [tie.probability for tie in found.unexpected], np.sort(probability[GRAPHS[4]])[:7], rtol=1e-5
    )
    assert all(tie.is_new == new[tie.source, tie.target] for tie in found.unexpected)
    assert found.new_ties == new.sum()


def test_one_day_caused_the_marker_of_september_1993(casia):
    day = explained(casia, "1993-09").decisive_day
    assert (str(day.date), len(day.actors)) == ("1993-09-06", 5)
    without = dgm.fit(casia.cut(np.flatnonzero(casia.time != day.date))).periods.set_index("period")
    assert not without.loc["1993-09-01", "reinitialised"]


def test_filtering_events_agrees_with_pandas(casia):
    shuffled = casia.cut(np.random.default_rng(0).permutation(len(casia)))
    estimates, frame = estimate(casia, Settings()), pd.DataFrame({"time": casia.time, "kind": casia.kind})
    sudan, force = casia.actors.find("SUD"), 21
    wanted = (frame["time"].dt.strftime("%Y-%m") == "1998-08") & (frame["kind"] == force)
    wanted &= (casia.source == sudan) | (casia.target == sudan)
    _, rows = matching_events(
        EventLog.of(shuffled), estimates, estimates.timeline.locate("1998-08"), "sudan, Force"
    )
    assert len(rows) == wanted.sum() > 0


def test_main_partners_count_both_directions():
    partners = main_partners(History.of(events_of(GRAPHS), Settings()), 3, slice(1, 5), 2)
    both = np.stack([GRAPHS[1:5, 3].T, GRAPHS[1:5, :, 3].T], axis=-1)
    assert np.array_equal(partners.events, both[partners.actors])
    assert partners.events.sum(axis=(1, 2)).tolist() == sorted(both.sum(axis=(1, 2)), reverse=True)[:2]


def test_the_overview_agrees_with_the_tables():
    events = events_of(GRAPHS)
    estimates = estimate(events, Settings())
    table = overview.table(estimates, slice(2, 5), overview.ranking(estimates, slice(2, 5), "surprise"))
    expected = (
        dgm.fit(events).partners.query("'1970-03' <= period < '1970-06'").groupby("actor")["surprise"].sum()
    )
    assert_allclose(table["surprise"], expected.sort_values(ascending=False))


@pytest.mark.parametrize("actors", [2, 5, 60, 200])
def test_no_two_actors_share_a_place_on_the_map(actors):
    points = network_map(events_of(random_graphs(1, actors, 3)), Settings()).positions @ [1, 1j]
    assert np.abs(points[:, None] - points)[~np.eye(len(points), dtype=bool)].min() > 0.08


def test_periods_that_the_data_only_partly_cover_are_marked():
    partial = dgm.fit(dgm.load("simulated", since="2010-01-20", until="2010-06-28")).periods["partial"]
    assert partial.tolist() == [True] + [False] * 5
