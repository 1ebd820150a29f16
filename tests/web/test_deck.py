from functools import partial

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import dgm
from dgm.web import deck
from dgm.web.deck import Slide
from dgm.web.resolving import resolve
from dgm.web.view import View


@given(
    st.lists(st.builds(Slide, st.text(max_size=50), st.text(max_size=99), st.text()), max_size=6).map(tuple)
)
def test_a_deck_survives_its_link(slides):
    view, notices = View.parse(View(deck=deck.encode(slides)).query())
    assert (deck.decode(view.deck), notices) == (slides, [])


def test_limits_are_said(app):
    full = deck.encode((Slide("", "", "?"),) * deck.MAX_SLIDES)
    command = {"do": "put", "title": "one more", "caption": "", "query": "?"}
    assert "60 slides" in app.test_client().post("/deck", json=command | {"deck": full}).json["error"]
    assert (
        "120 characters" in app.test_client().post("/deck", json=command | {"title": "x" * 121}).json["error"]
    )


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
    assert sending["1993-09-01"] < 2 and sending["1994-08-01"] > 6
    width = {method: paths["sender_sd"].median() for method, paths in pakistan.items()}
    assert width["filter"] < 0.6 * min(width["smoothing"], width["snapshots"])

    odds = np.exp(gulf.paths.set_index(["actor", "period"])).round()
    assert odds.loc["IRQ", "sender"]["1990-07":"1990-08"].tolist() == [15, 44]
    assert odds.loc["KUW", "receiver"]["1990-07":"1990-08"].tolist() == [2, 14]
