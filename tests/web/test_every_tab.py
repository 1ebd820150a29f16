"""What must hold for every tab: what is shown, named and downloaded agrees, and no list is cut."""

import re

import numpy as np
import pytest

from dgm.figures.export import to_json
from dgm.parameters import parameters_of
from dgm.settings import Selection, Settings
from dgm.web import deck
from dgm.web.page.drawing import as_json, changed_parts, draw
from dgm.web.page.tabs import TABS, groups
from dgm.web.resolving import resolve
from dgm.web.view import PARAMETERS, View
from tests.support import ROOT, wait_until
from tests.web.agreeing import assert_holds_what_is_drawn

pytestmark = pytest.mark.usefixtures("keds")
every_tab = pytest.mark.parametrize("tab", TABS)

BASE = "?data=casia&period=quarter&actor=AFGTAL&actor=PAK"
SHAPING = {
    "from": "1996",
    "to": "1997",
    "last": "8",
    "scale": "partners",
    "compare": "snapshots",
    "of": "AFGTAL",
    "with": "IRN",
    "sort": "level",
    "reverse": "1",
    "ties": "chosen,new",
    "find": "united",
    "among": "chosen",
    "order": "date",
    "page": "2",
    "top": "8",
    "level": "code",
    "since": "1991",
    "until": "1998",
    "merge": "Both=RUS,USR",
    "drop": "AFG",
    "busiest": "40",
    "period": "year",
    "method": "adaptive",
    "types": "verbal-cooperation",
    "smooth": "1",
    "discount": "0.9",
    "threshold": "2",
    "restart": "at-once",
}
# These choose what is highlighted, or how it is shown, and the chart itself shows that.
NOT_SHAPING = {
    "data",
    "view",
    "actor",
    "colour",
    "at",
    "theme",
    "present",
    "embed",
    "slide",
    "edit",
    "deck",
    "kept",
}


def page_of(backend, query):
    request = {"query": query, "width": 910, "height": 520}
    page = wait_until(lambda: "pending" not in (page := draw(backend, request)) and page)
    assert "failed" not in page["shown"]["flags"], as_json(page["parts"]["remarks"])
    return page


def test_every_parameter_is_tried():
    assert {*SHAPING, *NOT_SHAPING} == set(PARAMETERS)


@every_tab
def test_the_words_name_whatever_shapes_the_chart(backend, tab):
    plain = page_of(backend, f"{BASE}&view={tab}")
    for name, value in SHAPING.items():
        page = page_of(backend, f"{BASE}&view={tab}&{name}={value}")
        if to_json(page["parts"]["figure"]) != to_json(plain["parts"]["figure"]):
            assert page["texts"] != plain["texts"], name


def test_every_setting_has_its_words_in_the_subtitle(backend):
    plain = page_of(backend, BASE)["texts"]["subtitle"]
    for name in (*parameters_of(Selection), *parameters_of(Settings)):
        assert page_of(backend, f"{BASE}&{name}={SHAPING[name]}")["texts"]["subtitle"] != plain, name


@every_tab
@pytest.mark.parametrize("more", ["", "&scale=partners&compare=smoothing", "&scale=events&sort=level"])
def test_the_table_holds_the_numbers_drawn_for_the_dates_shown(backend, tab, more):
    query = f"{BASE}&view={tab}&from=1996&to=1997{more}"
    figure = page_of(backend, query)["parts"]["figure"]
    scene = resolve(query, backend)
    table = scene.tab.table(scene)
    assert len(table)
    assert_holds_what_is_drawn(table, figure, tab)
    if "period" in table.columns:
        years = set(table["period"].drop_nulls().dt.year())
        assert years == {1998} if tab == "forecasts" else years <= {1996, 1997}


@every_tab
def test_a_slide_under_its_own_title_still_says_what_it_shows(backend, tab):
    query = f"{BASE}&view={tab}&at=1998-08"
    plain = page_of(backend, query)["texts"]
    slides = deck.encode((deck.Slide("Mine", "My caption", query),))
    texts = page_of(backend, View(deck=slides, slide=1).query())["texts"]
    assert (texts["title"], texts["subtitle"]) == ("Mine", "My caption")
    assert plain["title"] in texts["credit"] and plain["subtitle"] in texts["credit"]


@every_tab
def test_a_list_that_is_cut_has_a_way_on_to_its_end(backend, tab):
    query = f"{BASE}&view={tab}&at=1998-08"
    first = as_json(page_of(backend, query)["parts"]).decode()
    if not (cut := re.search(r"1–([\d,]+) of ([\d,]+)", first)) or cut[1] == cut[2]:
        assert '"Next"' not in first
        return
    assert '"Next"' in first
    assert f"–{cut[2]} of {cut[2]}" in as_json(page_of(backend, query + "&page=99999")["parts"]).decode()
    scene = resolve(query, backend)
    assert len((scene.tab.details_table or scene.tab.table)(scene)) >= int(cut[2].replace(",", ""))


@every_tab
def test_a_part_is_left_out_only_if_it_is_unchanged(backend, tab):
    first = page_of(backend, f"{BASE}&view={tab}")["parts"]
    drawn = changed_parts(first, {})["drawn"]
    assert changed_parts(first, drawn)["parts"] == {}
    second = page_of(backend, f"{BASE}&view={tab}&actor=IRN&from=1995")["parts"]
    differing = {name for name in second if as_json(second[name]) != as_json(first[name])}
    assert set(changed_parts(second, drawn)["parts"]) == differing != set()


def test_there_are_at_most_six_tabs_and_every_old_view_opens():
    assert len(groups()) <= 6
    assert {"paths", "actors", "partners", "network", "scatter", "density", "forecasts"} <= set(TABS)


def test_no_file_but_a_tabs_own_tests_for_its_name():
    compared = re.compile(rf"""(\.tab|tab\.name|values\.view)\W*(==|!=|in) *\(?["']({"|".join(TABS)})["']""")
    files = [*(ROOT / "dgm").rglob("*.py"), *(ROOT / "assets").glob("*.js")]
    assert [path.name for path in files if compared.search(path.read_text("utf-8"))] == []


def test_actors_on_one_spot_of_the_scatter_show_their_number(backend):
    query = "?data=casia&view=scatter&at=1989-06"
    dots, labels = page_of(backend, query)["parts"]["figure"]["data"]
    sharing = [
        int(match[1]) + 1 if (match := re.search(r"and (\d+) other", text)) else 1 for text in dots["text"]
    ]
    assert np.sum(sharing) == 130
    assert f"{max(sharing)} actors" in labels["text"]
