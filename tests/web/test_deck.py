from functools import partial

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import dgm
from dgm.web import deck
from dgm.web.deck import Slide
from dgm.web.edits import apply_edit
from dgm.web.page import status
from dgm.web.resolving import resolve
from dgm.web.view import View

slides = st.builds(Slide, st.text(max_size=50), st.text(max_size=99), st.text(), st.booleans())


@given(st.lists(slides, min_size=1, max_size=6).map(tuple))
def test_a_deck_survives_its_link(slides):
    view, notices = View.parse(View(deck=deck.encode(slides)).query())
    assert (deck.decode(view.deck), notices) == (slides, [])


def test_limits_are_said(backend):
    full = View(deck=deck.encode((Slide("", "", "?"),) * deck.MAX_SLIDES)).query()
    add = {"do": "addSlide", "title": "one more", "caption": ""}
    assert "60 slides" in apply_edit(full, add, backend).message
    assert "120 characters" in apply_edit("", add | {"title": "x" * 121}, backend).message


def test_a_slide_whose_data_are_gone_does_not_block_the_download(app):
    slides = (Slide("Gone", "", f"?data=u-{'0' * 32}"), Slide("Here", "One\nTwo", "?data=simulated"))
    page = app.test_client().get("/download/deck.html" + View(deck=deck.encode(slides)).query()).text
    assert "They may have been deleted" in page
    assert "<h1>Here</h1>" in page and "<p>One\nTwo</p>" in page


def test_a_deck_that_was_cut_off_says_so_and_is_not_presented(backend):
    link = View(deck=deck.encode((Slide("A title", "", "?data=simulated"),)), slide=1).query()[:-9]
    scene = resolve(link, backend)
    assert ["cut short" in notice for notice in scene.notices] == [True]
    assert status.modes(View.parse(link)[0]) == []


def test_every_slide_of_the_story_resolves(backend, keds):
    for number in range(1, len(deck.decode("story")) + 1):
        assert backend.wait_for(partial(resolve, f"?deck=story&slide={number}", backend)).notices == []


def test_the_storys_captions_claim_what_the_data_show(casia):
    fit, gulf = dgm.fit(casia), dgm.fit(dgm.load("gulf"))
    assert len({pair for pair in zip(casia.source, casia.target, strict=True) if pair[0] != pair[1]}) == 1087
    assert fit.periods["edges"].median() == 35
    taliban = casia.actors.find("AFGTAL")
    assert str(casia.time[(casia.source == taliban) | (casia.target == taliban)].min()).startswith("1995")
    assert fit.actors.set_index("actor")["events"][["KON", "KOS", "IRQ", "KUW"]].tolist() == [2, 23, 35, 7]

    pakistan = {
        method: dgm.fit(casia, method=method).paths.query("actor == 'PAK'").set_index("period")
        for method in ("filter", "smoothing", "snapshots")
    }
    sending = np.exp(pakistan["filter"]["sender"])
    assert round(sending.median()) == 6
    marked = {
        kind: fit.periods.query(kind)["period"].astype(str).tolist() for kind in ("shock", "reinitialised")
    }
    assert marked == {"shock": ["1993-09-01", "1998-08-01"], "reinitialised": ["1992-01-01"]}
    width = {method: paths["sender_sd"].median() for method, paths in pakistan.items()}
    assert width["filter"] < 0.6 * min(width["smoothing"], width["snapshots"])

    odds = np.exp(gulf.paths.set_index(["actor", "period"])).round()
    assert odds.loc["IRQ", "sender"]["1990-07":"1990-08"].tolist() == [15, 44]
    assert odds.loc["KUW", "receiver"]["1990-07":"1990-08"].tolist() == [2, 14]
