"""Links, a deck and an upload as a release stored them. What they show must never change unnoticed."""

import json
import shutil

import polars as pl
import pytest

from dgm import folders
from dgm.web.page.drawing import staged_chart
from dgm.web.resolving import resolve
from tests.support import ROOT

PINNED = ROOT / "tests/pinned"


def shown_by(link, backend):
    """The words, the choices, and two sums of each column: the second changes if the rows' order does."""

    def look():
        scene = resolve(link, backend)
        table, chart = scene.tab.table(scene), staged_chart(scene)
        numbers = table.select(pl.selectors.numeric().cast(pl.Float64).fill_nan(0))
        place = pl.int_range(len(table), eager=True) // max(len(table) // 3, 1)
        return {
            "title": chart.title,
            "caption": scene.slide and scene.slide.caption,
            "notices": scene.notices,
            "colours": dict(zip(scene.view.actors, scene.colours.values(), strict=True)),
            "periods": [
                scene.estimates.timeline.label(at) for at in (scene.window.start, scene.window.stop - 1)
            ],
            "rows": len(table),
            "sums": {column.name: [column.sum(), (column * place).sum()] for column in numbers},
        }

    return backend.wait_for(look)


@pytest.mark.parametrize(
    "pinned", json.loads((PINNED / "links.json").read_text("utf-8")), ids=lambda pinned: pinned["link"][:50]
)
def test_pinned_links_show_what_they_showed(backend, keds, pinned):
    shutil.copytree(PINNED / "uploads", folders.home() / "uploads", dirs_exist_ok=True)
    shown, expected = shown_by(pinned["link"], backend), dict(pinned["shows"])
    for column, sums in expected.pop("sums").items():  # columns may be added
        assert shown["sums"][column] == pytest.approx(sums, rel=1e-5, abs=1e-4), column
    assert expected.items() <= shown.items()
