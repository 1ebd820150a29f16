"""What the user typed or chose is kept, and a deck is never damaged."""

import pytest

from dgm.web import deck
from dgm.web.app import create_app
from dgm.web.edits import apply_edit
from dgm.web.page.drawing import staged_chart
from dgm.web.page.tabs import TABS
from dgm.web.resolving import resolve
from dgm.web.view import View

pytestmark = pytest.mark.usefixtures("keds")


@pytest.fixture
def after(backend):
    """The scene after some edits; `after.outcome` is that of the last."""

    def after(query, *edits):
        for edit in edits:
            after.outcome = backend.wait_for(lambda: apply_edit(query, edit, backend))  # noqa: B023
            scene = backend.wait_for(lambda: resolve(after.outcome.link, backend))
            assert scene.notices == []
            query = scene.link
        return scene

    return after


def typed(name, text):
    return {"do": "type", "name": name, "text": text}


def chosen(**values):
    return {"do": "set", "values": values}


def add(title="", caption=""):
    return {"do": "addSlide", "title": title, "caption": caption}


@pytest.mark.parametrize("tab", TABS)
def test_a_range_is_typed_one_end_at_a_time_and_leaves_no_period_outside(after, tab):
    view = after(
        f"?data=casia&view={tab}&from=1992&to=1993&at=1992-05", typed("from", "1996"), typed("to", "1998")
    ).view
    assert (view.start, view.end, view.at) == ("1996", "1998", None)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("discount", "0..9", "above 0 and at most 1"),
        ("threshold", "-1", "above 0"),
        ("from", "soon", "a date such as"),
        ("from", "2050", "run from May 1989 to Jul 1999"),
        ("since", "2050", "No events are left"),
        ("busiest", "1", "from 2"),
        ("period", "hour", "limit"),
    ],
)
def test_a_wrong_value_is_refused_and_the_last_good_one_kept(after, name, text, said):
    link = "?data=casia&actor=PAK&to=1995&discount=0.9"
    assert after(link, typed(name, text)).link == link
    assert after.outcome.is_refused and said in after.outcome.message and "link" not in after.outcome.message


def test_going_to_and_fro_loses_nothing(after):
    link = "?data=casia&actor=PAK&at=1998-08&smooth=1&threshold=3"
    for name, there, back in (
        ("period", "week", "month"),
        ("restart", "never", "confirmed"),
        ("method", "snapshots", "filter"),
    ):
        assert after(link, typed(name, there), typed(name, back)).link == link


def test_actors_are_followed_to_another_level_or_the_user_is_told(after):
    assert after("?data=casia&actor=PAK&actor=IRN", typed("level", "code")).view.actors == ("PAK", "IRN")
    assert after("?data=casia&level=code&actor=AFGGOV", {"do": "resetSettings"}).view.actors == ("AFG",)
    assert after("?data=casia&actor=PAK&actor=AFGTAL", typed("until", "1990")).view.actors == ("PAK",)
    assert "Taliban" in after.outcome.message


def test_enter_adds_the_best_match_and_never_removes(after):
    enter = [{"do": "addBestMatch", "value": text} for text in ("U.S.", "pakistan")]
    assert after("?data=casia&actor=PAK", *enter).view.actors == ("PAK", "USA")


def test_merging_and_dropping_can_be_undone(after):
    link = "?data=casia&actor=AFG&actor=AFGTAL"
    merged = after(link, {"do": "mergeActors", "name": "All, Afghans"})
    assert (merged.view.actors, len(merged.events.actors)) == (("All, Afghans",), 129)
    assert (
        after(merged.link, {"do": "toggle", "name": "merge", "value": "All, Afghans=AFG,AFGTAL"}).link == link
    )
    assert not {"AFG", "AFGTAL"} & set(after(link, {"do": "dropActors"}).events.actors.codes)
    assert after.outcome.undo == link


def test_a_drag_takes_the_periods_whose_cells_it_touches(after):
    view = after(
        "?data=casia", {"do": "zoom", "start": "1998-07-20T00:00:00", "end": "1998-12-10T00:00:00"}
    ).view
    assert (view.start, view.end) == ("1998-08", "1998-12")


def test_markers_and_play_keep_to_the_periods_shown(after):
    link, marker = "?data=casia&from=1993&to=1995", {"do": "nextMarker"}
    assert after(link, marker).view.at == after(link, marker, marker).view.at == "1993-09"
    assert after(link + "&view=network", {"do": "startPlaying"}).view.at == "1993-01"


def test_a_setting_of_the_filter_asks_for_it_and_the_link_says_so(new_backend, tmp_path):
    (tmp_path / "own.csv").write_text("date,source,target\n2020-01-01,A,B\n2020-02-01,B,C\n")
    backend = create_app([str(tmp_path / "own.csv")]).server.extensions["dgm"]
    for given, method, written in (
        ("", "adaptive", ""),
        ("&smooth=1", "adaptive", "&smooth=1"),
        ("&discount=0.8", "filter", "&method=filter"),
        ("&restart=at-once", "filter", "&method=filter&restart=at-once"),
        ("&threshold=3&method=adaptive", "adaptive", "&method=adaptive&threshold=3"),
    ):
        scene = backend.wait_for(lambda: resolve(f"?actor=A{given}", backend))  # noqa: B023
        assert (scene.settings.method, scene.link.partition("&actor=A")[2]) == (
            method,
            f"&period=month{written}",
        )


@pytest.fixture
def built(after):
    """The link of a deck of three slides, the last with the chart's own title."""
    tab = [chosen(view=name) for name in ("density", "actors")]
    return after("?data=simulated", add("One"), tab[0], add("Two"), tab[1], add()).link


def titles(scene):
    return [slide.title for slide in deck.decode(scene.view.deck)]


def test_editing_follows_its_slide_and_ends_with_it(after, built):
    edit = {"do": "editSlide", "number": 1}
    assert after(built, edit, {"do": "moveSlide", "number": 2, "to": 1}).view.editing == 2
    assert after(built, edit, {"do": "removeSlide", "number": 1}).view.editing is None
    presented = [edit, {"do": "showSlide", "number": 3}, {"do": "stopPresenting"}]
    scene = after(built, *presented, {"do": "saveSlide", "title": "Lost", "caption": ""})
    assert after.outcome.is_refused and titles(scene)[0] == "One"


def test_an_automatic_title_follows_an_edited_slide(after, built):
    save = {"do": "saveSlide", "title": "", "caption": ""}
    scene = after(
        built,
        {"do": "editSlide", "number": 3},
        chosen(view="density"),
        save,
        {"do": "showSlide", "number": 3},
    )
    assert titles(scene)[2] == staged_chart(scene).title == "How busy the whole network was"


def test_the_story_is_presented_without_losing_the_deck(after, built):
    story = {"do": "visit", "value": View(deck=deck.STORY, slide=1).query()}
    scene = after(built, story, {"do": "stepSlide", "by": 1}, {"do": "stopPresenting"})
    assert titles(scene)[:2] == ["One", "Two"]


def test_the_same_slide_is_not_added_twice_running(after, built):
    assert len(titles(after(built, add()))) == 3
