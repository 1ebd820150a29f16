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


# By tab: the rows that the first release's table had, where more have been added since (see CHANGELOG.md).
FIRST_ROWS = {
    "scores": lambda table: table.filter(pl.col("period").is_not_null(), pl.col("model") != "adaptive"),
    "partners": lambda table: table.filter(
        pl.col("source").is_in(main := _main(table)), pl.col("target").is_in(main)
    ),
}


def _main(partners):
    """The actor, and the 15 partners with most events."""
    ends = partners.unpivot(["source", "target"], index="events").group_by("value").agg(pl.sum("events"))
    return ends.sort("events", "value", descending=[True, False])["value"].head(16).to_list()


def upgraded(link):
    """With the changelog's upgrade steps for plain links. Decks and uploads need none."""
    if "deck=" in link or "data=u-" in link:
        return link
    method = "" if "method=" in link else "&method=filter"
    return f"{link.replace('view=forecasts', 'view=scores')}&restart=at-once{method}"


def shown_by(link, backend):
    """The words, the choices, and two sums of each column: the second changes if the rows' order does."""

    def look():
        scene = resolve(link, backend)
        table, chart = scene.tab.table(scene), staged_chart(scene)
        table = FIRST_ROWS.get(scene.tab.name, lambda table: table)(table)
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
    shown, expected = shown_by(upgraded(pinned["link"]), backend), dict(pinned["shows"])
    for column, sums in expected.pop("sums").items():  # columns may be added
        assert shown["sums"][column] == pytest.approx(sums, rel=1e-5, abs=1e-4), column
    assert expected.items() <= shown.items()
