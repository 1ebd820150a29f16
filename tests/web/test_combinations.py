"""Views drawn over all settings and data sets."""

import io

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dgm
from dgm.analysis.overview import SORTS
from dgm.events.reading.options import Options
from dgm.events.series import BUILT_IN
from dgm.figures.export import to_json
from dgm.settings import METHODS, Merge, applies
from dgm.web.backend import result_files, service
from dgm.web.backend.catalogue import Catalogue
from dgm.web.backend.result_store import ResultStore
from dgm.web.backend.service import Backend
from dgm.web.page.drawing import draw
from dgm.web.page.tabs import TABS
from dgm.web.resolving import resolve
from dgm.web.uploads import store
from dgm.web.view import PARAMETERS, View
from tests.support import ROOT
from tests.web.agreeing import assert_holds_what_is_drawn

FILES = [
    (ROOT / "tests/events/awkward" / name).read_bytes()
    for name in ("two_actors.csv", "markup_in_names.csv", "tag_row.csv", "odd_codes.tab")
]
FILES += [
    b"wave,from,to\n" + b"".join(b"%d.5,%d,%d\n" % (t, t % 5, t * t % 7) for t in range(40)),
    b"time,from,to\n"
    + b"".join(b"%d,%d,%d\n" % (1_600_000_000 + 1800 * t, t % 5, t * t % 7) for t in range(60)),
    b"date,from,to\n2020-01-01,A,B\n",
    b"date,from,to\n2020-01-01,A,A\n2020-05-01,B,B\n",
    b"date,from,to\n2020-01-01,A,A\n",
]


@pytest.fixture(scope="module")
def sliced(tmp_path_factory, keds):
    """A backend that maps every array from its file, read-only, and not only the large ones."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(service, "lane_for", lambda _: "quick")
        patch.setattr(result_files, "LARGE_BYTES", 0)
        patch.setattr(result_files, "MAP_ABOVE_BYTES", 0)
        backend = Backend(
            Catalogue(["simulated"], None, store.find_source),
            ResultStore(tmp_path_factory.mktemp("home"), 10**9),
        )
        drafts = [
            store.receive([("a.csv", io.BytesIO(content))], len(content), "secret") for content in FILES
        ]
        backend.names = [*BUILT_IN, *(store.keep(draft, "Upload", Options()).id for draft in drafts)]
        yield backend


def mostly(usual, *others):
    return st.sampled_from([usual] * 2 * len(others) + list(others))


dates = mostly(None, "1992", "1993-09", "1998-08-20", "2012-06", "2020-02", "12")
# By parameter. The data set and the actors are drawn afterwards, as they depend on each other.
VALUES = {
    "view": st.sampled_from(list(TABS)),
    "from": dates,
    "to": dates,
    "last": mostly(None, 1, 12, 10**30),
    "at": dates | st.sampled_from(["2020", "2020-01", "3", "latest"]),
    "scale": st.sampled_from(PARAMETERS["scale"].syntax.choices),
    "compare": mostly(None, ("snapshots",), METHODS),
    "level": mostly(None, "code", "name"),
    "since": mostly(None, "1996"),
    "until": mostly(None, "2020-03"),
    "busiest": mostly(None, 2, 20),
    "period": st.sampled_from(["year", "year", "quarter", "month", "2"]),
    "types": mostly(None, ("material-conflict",), ("yield", "04")),
    "discount": mostly(None, 0.01, 1.0),
    "threshold": mostly(None, 0.01, np.inf),
    "restart": mostly(None, "at-once", "never"),
    "method": mostly(None, *METHODS),
    "smooth": mostly(None, True),
    "sort": st.sampled_from(SORTS),
    "reverse": st.booleans(),
    "among": mostly(None, "chosen"),
    "order": mostly(None, "date"),
    "ties": mostly(None, ("chosen",), ("new",), ("chosen", "new")),
    "find": mostly(None, "a", "no such thing", "199, ,<"),
    "page": mostly(None, 2, 999),
    "top": mostly(None, 2, 999),
    "theme": mostly(None, "dark"),
    "present": mostly(None, True),
    "embed": mostly(None, True),
}
OF_ACTORS = {"data", "actor", "with", "of", "colour", "merge", "drop"}
OF_DECKS = {"deck", "slide", "edit", "kept"}  # see test_deck.py
WIDTHS = {390: 362, 1280: 910, 1920: 1500}  # of a window, and of its chart


def test_the_seeded_views_cover_every_parameter():
    assert {*VALUES, *OF_ACTORS, *OF_DECKS} == set(PARAMETERS)


def drawn(backend, query, width=910):
    return draw(backend, {"query": query, "width": width, "height": 520})


@settings(max_examples=250)
@given(
    values=st.fixed_dictionaries(VALUES),
    data=st.data(),
    count=st.sampled_from([0, 1, 2, 12]),
    width=st.sampled_from(list(WIDTHS.values())),
)
def test_any_view_survives_its_url_and_has_the_numbers_of_python(sliced, values, data, count, width):
    name = data.draw(st.sampled_from(sliced.names + sliced.names[5:] * 3))
    codes = sliced.wait_for(lambda: sliced.log(sliced.catalogue.source(name, []))).events.actors.codes
    values |= {
        "data": name,
        "actor": tuple(codes[:count]),
        "with": data.draw(mostly(None, codes[-1])),
        "of": data.draw(mostly(None, codes[0])),
        "colour": data.draw(mostly(None, ((codes[0], "red"),))),
    }
    if not values["level"]:
        values["merge"] = data.draw(mostly(None, (Merge("Both", tuple(codes[-2:])),)))
        values["drop"] = data.draw(mostly(None, (codes[len(codes) // 2],)))
    if name in BUILT_IN[1:5]:
        values["period"] = "year"  # the long series, briefly
    view = View().changed(values)
    assert View.parse(view.query()) == (view, [])

    page = drawn(sliced, view.query(), width)
    if "failed" in page["shown"]["flags"]:
        with pytest.raises(
            dgm.InputError, match=r"since|until|at least two actors|no events are left|already been merged"
        ):
            resolve(view.query(), sliced).estimates  # noqa: B018
        return
    again = drawn(sliced, page["shown"]["query"], width)
    # `latest` stays in the link, for when a period has been completed.
    assert all("no period is complete" in text for text in resolve(page["shown"]["query"], sliced).notices)
    assert again["shown"]["query"] == page["shown"]["query"]
    assert to_json(again["parts"]["figure"]) == to_json(page["parts"]["figure"])
    scene = resolve(view.query(), sliced)
    assert (scene.tab.details_table or scene.tab.table)(scene).width
    assert_holds_what_is_drawn(scene.tab.table(scene), page["parts"]["figure"], scene.tab.name)
    assert_agrees_with_python(scene)


def assert_agrees_with_python(scene):
    """The page's table, from mapped files in the cache, against a fit made afresh from the same events."""
    table = scene.tab.table(scene)
    if "sender" not in table.columns or table.is_empty() or scene.settings.smooth:
        return
    given = {
        name: value for name, value in vars(scene.settings).items() if applies(name, scene.settings.method)
    }
    paths = dgm.fit(scene.events, **given).paths.set_index(["period", "actor"])
    expected = paths.loc[list(zip(table["period"].to_numpy(), table["actor"], strict=True))]
    assert np.allclose(table.select("sender", "receiver_sd"), expected[["sender", "receiver_sd"]], atol=1e-6)


@pytest.mark.parametrize("width", WIDTHS.values())
@pytest.mark.parametrize("tab", TABS)
def test_every_figure_is_valid_plotly(sliced, tab, width):
    actors = "".join(f"&actor=Ald{ending}" for ending in ("avia", "mark", "oria", "holm"))
    query = f"?view={tab}{actors}&at=2013-07&from=2013&to=2014&compare=snapshots,smoothing,adaptive"
    figure = drawn(sliced, query, width)["parts"]["figure"]
    assert go.Figure(figure["data"], figure["layout"]).data  # raises for any unknown property
    margin = figure["layout"]["margin"]
    assert margin["l"] + margin["r"] < 0.8 * width


@pytest.mark.parametrize(
    "chosen",
    [
        {},
        {"period": "quarter", "discount": 0.6, "types": "verbal-conflict"},
        {"smooth": 1, "threshold": 3},
        {"method": "smoothing"},
        {"method": "adaptive", "smooth": 1},
        {"restart": "at-once", "threshold": 1.5},
    ],
)
def test_page_csv_command_and_python_give_the_same_numbers(app, backend, run, chosen):
    query = "?data=simulated&actor=Dornholm" + "".join(f"&{name}={value}" for name, value in chosen.items())
    options = ["--smooth" if name == "smooth" else f"--{name}={value}" for name, value in chosen.items()]
    python = dgm.fit(dgm.load("simulated"), **chosen).paths.query("actor == 'Dornholm'")
    command = pd.read_csv(io.StringIO(run("fit", "simulated", *options))).query("actor == 'Dornholm'")
    backend.wait_for(lambda: resolve(query, backend).estimates)
    download = pd.read_csv(io.BytesIO(app.test_client().get("/download/chart.csv" + query).data))
    columns = ["sender", "sender_sd", "receiver", "receiver_sd"]
    assert np.array_equal(download[columns], command[columns])
    assert np.allclose(python[columns], command[columns], atol=1e-8, rtol=0)
    lines = np.array(
        [
            trace["y"]
            for trace in draw(backend, {"query": query})["parts"]["figure"]["data"]
            if trace.get("name") == "Dornholm"
        ]
    )
    assert np.allclose(lines[:, ~np.isnan(lines[0])].T, python[["sender", "receiver"]], atol=1e-4, rtol=0)
