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
from dgm.settings import METHODS
from dgm.web.backend import result_files, service
from dgm.web.backend.catalogue import Catalogue
from dgm.web.backend.result_store import ResultStore
from dgm.web.backend.service import Backend
from dgm.web.page.drawing import draw
from dgm.web.page.tabs import TABS
from dgm.web.resolving import resolve
from dgm.web.uploads import store
from dgm.web.view import TAB_NAMES, View
from tests.support import ROOT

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
views = st.builds(
    View,
    tab=st.sampled_from(TAB_NAMES),
    start=dates,
    end=dates,
    at=dates | st.sampled_from(["@0", "@1", "@3"]),
    scale=mostly("effect", "partners"),
    compare=mostly((), ("snapshots",), METHODS[1:]),
    level=mostly(None, "code", "name"),
    since=mostly(None, "1996"),
    period=st.sampled_from(["year", "year", "quarter", "month", "2"]),
    types=mostly((), ("material-conflict",), ("yield", "04")),
    discount=mostly(0.8, 0.01, 1.0),
    threshold=mostly(4.0, 0.01, np.inf),
    method=mostly(*METHODS),
    smooth=mostly(False, True),
    sort=st.sampled_from(SORTS),
    reverse=st.booleans(),
    ties=mostly("all", "chosen", "new"),
    find=mostly("", "a", "no such thing", "199, ,<"),
    page=mostly(1, 2, 999),
    theme=mostly("light", "dark"),
    present=mostly(False, True),
)


def test_the_tabs_are_those_that_links_name():
    assert tuple(TABS) == TAB_NAMES


@settings(max_examples=250)
@given(
    view=views, data=st.data(), count=st.sampled_from([0, 1, 2, 12]), width=st.sampled_from([300, 900, 1800])
)
def test_any_view_survives_its_url_and_draws_or_says_why(sliced, view, data, count, width):
    name = data.draw(st.sampled_from(sliced.names + sliced.names[5:] * 3))
    codes = sliced.wait_for(lambda: sliced.log(sliced.catalogue.source(name, []))).events.actors.codes
    period = "year" if name in BUILT_IN[1:5] else view.period  # the long series, briefly
    view = View(**vars(view) | {"data": name, "actors": tuple(codes[:count]), "period": period})
    assert View.parse(view.query()) == (view, [])

    page = draw(sliced, {"query": view.query(), "width": width, "height": 520})
    if page["shown"]["flags"].count("failed"):
        with pytest.raises(dgm.InputError) as refusal:
            resolve(view.query(), sliced)
        assert any(cause in str(refusal.value) for cause in ("since", "at least two actors"))
        return
    again = draw(sliced, {"query": page["shown"]["query"], "width": width, "height": 520})
    assert again["shown"]["exact"] and again["shown"]["query"] == page["shown"]["query"]
    assert to_json(again["parts"]["figure"]) == to_json(page["parts"]["figure"])
    scene, tab = resolve(view.query(), sliced), TABS[view.tab]
    assert all(table(scene).width for table in (tab.table, tab.details_table or tab.table))


@pytest.mark.parametrize("tab", TAB_NAMES)
def test_every_figure_is_valid_plotly(sliced, tab):
    figure = draw(sliced, {"query": f"?view={tab}&at=2013-07&compare=snapshots,smoothing"})["parts"]["figure"]
    assert go.Figure(figure["data"], figure["layout"]).data  # raises for any unknown property


@pytest.mark.parametrize(
    "chosen",
    [
        {},
        {"period": "quarter", "discount": 0.6, "types": "verbal-conflict"},
        {"smooth": 1, "threshold": 3},
        {"method": "smoothing"},
    ],
)
def test_page_csv_command_and_python_give_the_same_numbers(app, backend, run, chosen):
    query = "?data=simulated&actor=Dornholm" + "".join(f"&{name}={value}" for name, value in chosen.items())
    options = [f"--{name}" + f"={value}" * (name != "smooth") for name, value in chosen.items()]
    python = dgm.fit(dgm.load("simulated"), **chosen).paths.query("actor == 'Dornholm'")
    command = pd.read_csv(io.StringIO(run("fit", "simulated", *options))).query("actor == 'Dornholm'")
    backend.wait_for(lambda: resolve(query, backend))
    download = pd.read_csv(io.BytesIO(app.test_client().get("/download/chart.csv" + query).data))
    columns = ["sender", "sender_sd", "receiver", "receiver_sd"]
    assert np.array_equal(download[columns], command[columns])
    assert np.allclose(python[columns], command[columns], atol=1e-8, rtol=0)
    drawn = np.array(
        [
            trace["y"]
            for trace in draw(backend, {"query": query})["parts"]["figure"]["data"]
            if trace.get("name") == "Dornholm"
        ]
    )
    assert np.allclose(drawn[:, ~np.isnan(drawn[0])].T, python[["sender", "receiver"]], atol=1e-4, rtol=0)
