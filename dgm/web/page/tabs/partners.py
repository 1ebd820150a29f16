"""Whom one of the chosen actors dealt with."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from dash import html
from dash.development.base_component import Component

from dgm.analysis import tables
from dgm.analysis.partners import Partners, events_by_partner, main_partners
from dgm.analysis.stances import Stance
from dgm.arrays import Ints
from dgm.figures import titles
from dgm.figures.export import Chart
from dgm.figures.heat_map import Rows, heat_map
from dgm.figures.style import empty_figure
from dgm.web.page import controls, lists, markers, tracking
from dgm.web.page.tabs.tab import Details, Tab
from dgm.web.scene import Scene, once_per_scene

_ROWS = 20


class _Page(NamedTuple):
    actor: int
    partners: Partners
    paging: lists.Paging
    links: list[str]  # to each pair


def subject(scene: Scene) -> int | None:
    named = scene.events.actors.find(scene.view.of) if scene.view.of else None
    return named if named in scene.actors else next(reversed(scene.actors), None)


@once_per_scene
def _page(scene: Scene) -> _Page | None:
    if (actor := subject(scene)) is None:
        return None
    history, codes = tracking.history(scene), scene.events.actors.codes
    total = int(np.count_nonzero(events_by_partner(history, actor, scene.window)))
    paging = lists.Paging.of(scene.view.page, total, _ROWS)
    partners = main_partners(history, actor, scene.window, _ROWS, paging.rows.start)
    links = [lists.pair_link(codes[actor], codes[partner]) for partner in partners.actors.tolist()]
    return _Page(actor, partners, paging, links)


def _by_role(scene: Scene, partners: Partners) -> Ints:
    """An undirected event is listed in both roles, and counts once."""
    return partners.events if scene.origin.directed else partners.events[..., :1]


def _chart(scene: Scene) -> Chart:
    setting, credit = titles.setting(scene, scene.window), titles.credit(scene)
    if (page := _page(scene)) is None:
        return Chart(
            "Main partners", setting, credit, partial(empty_figure, "Pick an actor to see its partners")
        )
    names = scene.events.actors.names
    title = f"{names[page.actor]}: main partners over time"
    if not page.paging.total:
        return Chart(title, setting, credit, partial(empty_figure, "No partners in these periods"))
    marks = markers.of_method(scene)
    key = f"Partners {page.paging.in_words}, by events." if page.paging.pages > 1 else ""
    rows = Rows([names[partner] for partner in page.partners.actors.tolist()], "adjust", page.links)
    counts = _by_role(scene, page.partners).sum(axis=-1).astype(float)
    return Chart(
        title,
        " ".join(filter(None, [setting, key, marks.key(scene.window)])),
        credit,
        partial(heat_map, marks, rows, counts, "events", scene.window),
    )


def _details(scene: Scene) -> Details:
    if (page := _page(scene)) is None or not page.paging.total:
        return Details()
    names, events = scene.events.actors.names, _by_role(scene, page.partners)
    columns: dict[str, list[Any]] = {
        "Partner": [
            controls.button(
                names[partner], controls.editing("adjust", value=link), "actor", data_reveal="figure"
            )
            for partner, link in zip(page.partners.actors.tolist(), page.links, strict=True)
        ]
    }
    headings = ["Events to them", "Events from them"] if scene.origin.directed else ["Events"]
    for heading, counts in zip(headings, events.sum(axis=1).T, strict=True):
        columns[heading] = [f"{count:,}" for count in counts]
    if tracking.history(scene).has_classes:
        classed = page.partners.by_stance[:, [Stance.CONFLICT, Stance.COOPERATION]].tolist()
        columns["Conflict"] = [f"{bad / (bad + good):.0%}" if bad + good else "" for bad, good in classed]
    both = events.sum(axis=2)
    for heading, positions in (("First", (both > 0).argmax(axis=1)), ("Busiest", both.argmax(axis=1))):
        columns[heading] = [scene.timeline.briefly(scene.periods[at]) for at in positions]
    table = lists.table(list(columns), zip(*columns.values(), strict=True), "numbers narrow partners")
    return Details([html.H2(f"Partners of {names[page.actor]}"), table, page.paging.buttons()])


def _table(scene: Scene) -> pl.DataFrame:
    """Every partner, whatever the page."""
    if (actor := subject(scene)) is None:
        return pl.DataFrame(schema=["period", "source", "target", "events"])
    parts = []
    for is_received, role in enumerate(tracking.history(scene).roles):
        cells = role.of_actor(actor)
        own, other = pl.lit(actor, dtype=pl.Int64), pl.col("partner").cast(pl.Int64)
        source, target = (other, own) if is_received else (own, other)
        table = pl.DataFrame({"period": cells.period, "partner": cells.partner, "events": cells.events})
        parts.append(table.select("period", pl.col("events").cast(pl.Int64), source=source, target=target))
    keys = ["period", "source", "target"]
    shown = pl.concat(parts).filter(pl.col("period").is_between(scene.periods[0], scene.periods[-1]))
    # Within a period, partners come as the chart ranks them, and what was sent before what was received.
    partner = pl.col("source") + pl.col("target") - actor
    order = [pl.col("period"), -pl.sum("events").over(partner), partner, pl.col("target") == actor]
    period, sources, targets, events = shown.group_by(keys).sum().sort(order).to_numpy().astype(int).T
    ties = tables.pairs(scene.events.actors, sources, targets)
    return pl.DataFrame({"period": scene.timeline.starts(period)}).hstack(ties).with_columns(events=events)


def _shortcuts(scene: Scene) -> list[Component]:
    actors, page = scene.events.actors, _page(scene)
    if page is None:
        return []
    others = [
        controls.change(actors.names[actor], {"of": actors.codes[actor]}, "pill")
        for actor in scene.actors
        if actor != page.actor
    ]
    lead = "Click a partner to see the pair."
    return [*page.paging.steps(), html.Span(f"{lead} Show the partners of" if others else lead), *others]


TAB = Tab(
    name="partners",
    label="All partners",
    group="Partners",
    chart=_chart,
    table=_table,
    shortcuts=_shortcuts,
    details=_details,
    how_to_read={
        "Rows": "The events between the actor and each partner, in both directions together. Click a row to "
        "see that pair.",
        "Conflict": "In the table, its share of the events that are either conflict or cooperation.",
    },
)
