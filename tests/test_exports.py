"""Exported files, read back by pandas, networkx and dgm itself."""

import itertools
import json
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import dgm

NAMES = ["A & <B>", 'say "hi"', "Côte d'Ivoire", "x, y", "{0}", "plain"]
GEXF = {"": "http://gexf.net/1.3"}
# The times, their period, and the start of the period that each falls in.
TIMES = {
    "days": (lambda n: pd.Timestamp("2020-01-01") + pd.to_timedelta(n, "D"), "month"),
    "hours": (lambda n: pd.Timestamp("2020-01-01") + pd.to_timedelta(n * 131, "s"), "hour"),
    "numbers": (lambda n: n / 4, 10),
}


@pytest.fixture(params=[("days", False), ("days", True), ("hours", False), ("numbers", True)], ids=str)
def case(request):
    """Events, their period, and the events of each (period, source, target) as pandas counts them."""
    (times, period), undirected = TIMES[request.param[0]], request.param[1]
    random = np.random.default_rng(0)
    frame = pd.DataFrame({side: random.choice(NAMES, 300) for side in ("source", "target")})
    frame = frame.assign(date=times(random.integers(0, 360, 300)), weight=random.integers(1, 5, 300))
    events, frame = dgm.load(frame, undirected=undirected), frame[frame.source != frame.target].copy()
    if undirected:
        frame[["source", "target"]] = np.sort(frame[["source", "target"]])
    start = (
        frame.date // 10 * 10
        if period == 10
        else frame.date.dt.to_period(period[0].replace("m", "M")).dt.start_time
    )
    return events, period, frame.groupby([start, "source", "target"]).weight.sum().to_dict()


def counts(ties):
    return ties.set_index(["period", "source", "target"]).events.to_dict()


def time_of(text, period):
    return float(text) if period == 10 else pd.Timestamp(text)


def test_ties(case):
    events, period, expected = case
    assert counts(events.ties(period)) == expected


def test_networkx(case):
    events, period, expected = case
    whole = events.to_networkx()
    assert whole.is_directed() == events.origin.directed
    assert whole.size("weight") == sum(expected.values())
    at = sorted(expected)[-1][0]
    one = events.to_networkx(at, period=period)
    assert set(one) == set(NAMES)
    assert {(at, *edge[:2]): edge[2] for edge in one.edges(data="weight")} == {
        key: count for key, count in expected.items() if key[0] == at
    }
    assert dgm.__version__ in "".join(nx.generate_graphml(one))


def test_gexf_has_times_that_do_not_overlap(case, tmp_path, monkeypatch):
    monkeypatch.setattr("dgm.outputs.graph_files._ROWS_AT_ONCE", 25)
    events, period, expected = case
    dgm.export(events, path := tmp_path / "ties.gexf", period=period)
    root, found = ElementTree.parse(path).getroot(), {}
    assert (
        root.find("graph", GEXF).get("mode") == root.find("graph/attributes", GEXF).get("mode") == "dynamic"
    )
    assert json.loads(root.findtext("meta/description", None, GEXF))["settings"]["period"] == str(period)

    def span(element):
        return time_of(element.get("start"), period), time_of(element.get("end"), period)

    lives = {node.get("id"): span(node) for node in root.iterfind(".//node", GEXF)}
    for edge in root.iterfind(".//edge", GEXF):
        spells, values = list(map(span, edge.iterfind(".//spell", GEXF))), edge.findall(".//attvalue", GEXF)
        assert spells == list(map(span, values))
        assert all(one < other for one, other in itertools.pairwise(itertools.chain(*spells)))
        pair = edge.get("source"), edge.get("target")
        assert all(lives[end][0] <= spells[0][0] and spells[-1][1] <= lives[end][1] for end in pair)
        found |= {(span(value)[0], *pair): int(value.get("value")) for value in values}
    assert found == expected
    if period != "hour":  # networkx knows no times of day
        graph = nx.read_gexf(path)
        assert graph.is_directed() == events.origin.directed
        assert graph.size("weight") == sum(expected.values())


def test_graphml(case, tmp_path):
    events, period, expected = case
    dgm.export(events, tmp_path / "ties.graphml", period=period)
    graph = nx.read_graphml(tmp_path / "ties.graphml")
    assert (graph.is_directed(), graph.graph["dgm_version"]) == (events.origin.directed, dgm.__version__)
    edges = graph.edges(data=True)
    assert {(time_of(data["period"], period), *pair): data["weight"] for *pair, data in edges} == expected


@pytest.mark.parametrize("name", ["events.csv", "events.parquet", "ties.csv", "ties.gexf", "ties.graphml"])
def test_dgm_reads_its_exports_back(case, name, tmp_path):
    events, period, expected = case
    dgm.export(events, tmp_path / name, table=name.partition(".")[0], period=period)
    again = dgm.load(tmp_path / name)
    assert again.origin.directed == events.origin.directed
    assert counts(again.ties(period)) == expected
    if name.startswith("events"):
        pd.testing.assert_frame_equal(again.table, events.table)


@pytest.mark.parametrize("name", ["events.csv", "events.parquet"])
def test_a_series_reads_back_with_its_classes_and_results(casia, name, run, tmp_path):
    run("export", "casia", "-o", tmp_path / name)
    again, settings = dgm.load(tmp_path / name), {"period": "quarter", "types": "material conflict"}
    fits = [dgm.fit(events, method="filter", **settings).paths for events in (again, casia)]
    pd.testing.assert_frame_equal(*fits)
    changes = [dgm.changes(events, period="year").filter(regex="(?<!name)$") for events in (again, casia)]
    assert changes[0]["class"].notna().any()
    pd.testing.assert_frame_equal(*changes)


def test_ties_tell_conflict_from_cooperation(casia):
    table = casia.table.query("source != target")
    assert casia.ties().conflict.sum() == table["class"].str.endswith("conflict").sum()
    assert casia.ties(types="force").events.sum() == (table.type == "force").sum()


def test_names_that_xml_cannot_hold_are_spelt_out(tmp_path):
    frame = pd.DataFrame({"date": ["2020-01-01", "2020-03-01"], "source": "a\x01b", "target": "c"})
    dgm.export(dgm.load(frame), tmp_path / "ties.gexf")
    assert set(nx.read_gexf(tmp_path / "ties.gexf")) == {"a\\x01b", "c"}


@pytest.mark.parametrize("name", ["ties.csv", "ties.gexf", "ties.graphml"])
def test_events_without_a_tie(name, tmp_path):
    frame = pd.DataFrame({"date": ["2020-01-01", "2020-03-01"], "source": ["a", "b"], "target": ["a", "b"]})
    dgm.export(dgm.load(frame), tmp_path / name, table="ties")
    read = {"csv": pd.read_csv, "gexf": nx.read_gexf, "graphml": nx.read_graphml}[name.partition(".")[2]]
    assert not len(getattr(found := read(tmp_path / name), "edges", found))


def test_a_result_says_how_to_make_it_again(run, tmp_path):
    flags = "--merge North=Aldavia --until 2012 --period quarter --threshold off --types verbal-conflict"
    run("fit", "simulated", *flags.split(), "-o", path := tmp_path / "paths.parquet")
    made_from = json.loads(pl.read_parquet_metadata(path)["dgm"])
    assert made_from["dgm_version"] == dgm.__version__
    fit = dgm.fit(dgm.load("simulated", **made_from["selection"]), **made_from["settings"])
    assert (fit.paths.attrs, fit.settings) == (made_from, made_from["settings"])
    assert fit.paths.sender.tolist() == pl.read_parquet(path)["sender"].to_list()


@pytest.mark.parametrize("first", [1990, 31_220, 1_600_000_000])
@pytest.mark.parametrize("name", ["events.csv", "events.parquet"])
def test_plain_numbers_do_not_come_back_as_dates(first, name, tmp_path):
    frame = pd.DataFrame({"date": first + np.arange(9), "source": [*"abcabcabc"], "target": [*"bcabcabca"]})
    dgm.export(dgm.load(frame, date_format="number"), tmp_path / name)
    assert dgm.load(tmp_path / name).table.date.tolist() == frame.date.tolist()
