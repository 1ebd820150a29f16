import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgm.figures.style import COLOURS
from dgm.web.resolving import resolve
from dgm.web.view import View

names = st.text(min_size=1)


@given(actors=st.none() | st.lists(names, unique=True).map(tuple), code=names)
def test_any_name_survives_the_url(actors, code):
    view = View(data="casia", actors=actors, colours=((code, "red"),), start="1992-01")
    assert View.parse(view.query()) == (view, [])


def test_the_documented_link_is_its_own_shortest_form(backend, keds):
    link = "?data=casia&actor=KON&actor=KOS&from=1992-01&to=1995-12"
    scene = backend.wait_for(lambda: resolve(link, backend))
    assert (scene.view.query(), scene.notices) == (link, [])
    assert list(scene.colours.values()) == ["red", "blue"]


@given(colours=st.permutations(list(COLOURS)), count=st.integers(1, 12))
def test_any_colouring_survives_the_url(backend, colours, count):
    codes = tuple(resolve("", backend).events.actors.codes[:count])
    link = resolve(
        View(actors=codes, colours=tuple(zip(codes, colours, strict=False))).query(), backend
    ).view.query()
    assert list(resolve(link, backend).colours.values()) == colours[:count]


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ("actor=Atlantis", "Atlantis"),
        ("from=soon", "soon"),
        ("to=1995-13", "1995-13"),
        ("from=2050", "2050"),
        ("colour=Aldavia:mauve", "mauve"),
        ("discount=2", "discount=2"),
        ("threshold=nan", "threshold=nan"),
        ("period=decade", "decade"),
        ("types=gossip", "gossip"),
        ("level=street", "street"),
        ("at=1888", "1888"),
        ("view=pie", "pie"),
        ("page=0", "page=0"),
        ("deck=1.cut-short", "damaged"),
        ("deck=3.abc", "newer"),
        ("slide=3", "slide 3"),
        ("acter=PAK", "acter"),
        ("data=../pyproject.toml", "../pyproject.toml"),
    ],
)
def test_a_mistake_is_named_and_the_rest_shown(backend, mistake, named):
    scene = resolve(f"?actor=Aldavia&{mistake}", backend)
    assert [named in notice for notice in scene.notices] == [True]
    assert scene.view.query() == "?data=simulated&actor=Aldavia"
