"""All actors: a heat map, and a sortable table of the same rows."""

from urllib.parse import quote

import numpy as np
import polars as pl
from dash import html
from dash.development.base_component import Component

from dgm import phrasing
from dgm.analysis import overview
from dgm.analysis.estimates import measures_of
from dgm.arrays import Floats, Ints
from dgm.figures import titles
from dgm.figures.export import Chart
from dgm.figures.heat_map import Rows, heat_map
from dgm.figures.style import Canvas, Figure, empty_figure
from dgm.web.page import controls, lists, markers, switches
from dgm.web.page.tabs.tab import Details, Tab
from dgm.web.scene import Scene, once_per_scene

_ROWS = 25
_SPARK_POINTS = 120
_SPARK_COLOURS = {
    "level": "#14907f",
    "partners": "#14907f",
    "surprise": "#d9701a",
}  # for light and dark alike
_HEADINGS = {"name": "Actor", "level": "Level", "partners": "Partners seen", "surprise": "Surprise"}
_TITLES = {
    "surprise": ("Who moved most", "Who moved least"),
    "level": ("Who was most active", "Who was least active"),
    "partners": ("Who had most partners", "Who had fewest partners"),
    "name": ("All actors, A to Z", "All actors, Z to A"),
}


@once_per_scene
def _ranking(scene: Scene) -> Ints:
    view = scene.view
    return overview.ranking(scene.estimates, scene.window, view.sort, reverse=view.reverse, find=view.find)


@once_per_scene
def _page(scene: Scene) -> tuple[list[int], lists.Paging, dict[str, Floats]]:
    ranking = _ranking(scene)
    paging = lists.Paging.of(scene.view.page, len(ranking), _ROWS)
    actors = ranking[paging.rows].tolist()
    cells = scene.estimates.by_actor[actors][:, scene.window]
    return actors, paging, measures_of(cells, scene.estimates.origin.directed)


def _shaded(scene: Scene) -> str:
    return "level" if scene.view.sort == "name" else scene.view.sort


def _chart(scene: Scene) -> Chart:
    estimates, marks, view = scene.estimates, markers.of_method(scene), scene.view
    actors, paging, measures = _page(scene)
    measure = _shaded(scene)

    def draw(canvas: Canvas) -> Figure:
        if not actors:
            return empty_figure("No actor matches the filter", canvas)
        known = estimates.actors
        rows = Rows(
            [known.names[actor] for actor in actors], "showActor", [known.codes[actor] for actor in actors]
        )
        return heat_map(marks, rows, measures[measure], measure, scene.window, canvas)

    key = f"Actors {paging.in_words}, by {'name' if view.sort == 'name' else _HEADINGS[view.sort].lower()}."
    title = _TITLES[view.sort][1 if view.reverse else 0]
    return Chart(
        f"{title}, among those matching {phrasing.quoted(view.find)}" if view.find else title,
        f"{titles.setting(estimates, scene.window)} {key} {marks.key(scene.window)}",
        titles.credit(estimates),
        draw,
    )


def _details(scene: Scene) -> Details:
    actors, paging, measures = _page(scene)
    formats = {
        "level": lambda mean: f"{phrasing.number(np.exp(mean))}×",
        "partners": phrasing.number,
        "surprise": phrasing.number,
    }
    columns = [[controls.show_actor(scene.estimates.actors, actor) for actor in actors]]
    for measure, write in formats.items():
        values = np.nan_to_num(measures[measure])
        limits = (values.min(initial=0), values.max(initial=1))  # shared, so that the rows compare
        colour = _SPARK_COLOURS[measure]
        summaries = overview.summarise(measure, values.T)
        columns.append(
            [_trend(write(total), row, limits, colour) for total, row in zip(summaries, values, strict=True)]
        )
    table = lists.table(
        [_sorter(scene, sort) for sort in _HEADINGS], zip(*columns, strict=True), "numbers trends"
    )
    meaning = (
        "Over the periods shown: the mean level against the average actor, the partners seen in a period, "
        "and the total surprise, which grows when an actor’s partners differ from what was expected."
    )
    return Details(
        [html.H2("All actors"), html.P(meaning, className="lead")], [table, paging.buttons()], "Name or code"
    )


def _sorter(scene: Scene, sort: str) -> Component:
    view, label = scene.view, _HEADINGS[sort]
    is_current = view.sort == sort
    changes = {"sort": sort, "reverse": "1" if is_current and not view.reverse else None}
    button = controls.change(label, changes, "sorter", aria_label=f"Sort by {label.lower()}")
    order = "ascending" if view.reverse != (sort == "name") else "descending"
    return html.Th(button, **controls.attributes(aria_sort=order if is_current else "none"))


def _trend(text: str, values: Floats, limits: tuple[float, float], colour: str) -> Component:
    """The line is the cell's background: a graph for each would take seconds to draw."""
    values = np.maximum.reduceat(values, np.arange(0, len(values), -(-len(values) // _SPARK_POINTS)))
    heights = np.round(58 - 56 * (values - limits[0]) / (limits[1] - limits[0])).astype(int).tolist()
    if len(heights) == 1:
        return html.Td(text)
    points = " ".join(f"{x},{y}" for x, y in enumerate(heights))
    picture = (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {len(heights) - 1} 60' "
        "preserveAspectRatio='none'>"
        f"<polyline points='{points}' fill='none' stroke='{colour}' stroke-width='1.3' "
        "vector-effect='non-scaling-stroke'/></svg>"
    )
    address = "data:image/svg+xml," + quote(picture, safe=" ,'=/:")
    return html.Td(text, style={"backgroundImage": f'url("{address}")'})


def _table(scene: Scene) -> pl.DataFrame:
    return overview.table(scene.estimates, scene.window, _ranking(scene), _shaded(scene))


def _shortcuts(scene: Scene) -> list[Component]:
    orders = [controls.choice(_HEADINGS[sort], "sort", sort) for sort in ("surprise", "level", "partners")]
    return [html.Span("Click an actor to chart it. Rank by"), *orders]


TAB = Tab(
    name="actors",
    label="All actors",
    chart=_chart,
    table=_table,
    switches=switches.method,
    shortcuts=_shortcuts,
    details=_details,
    how_to_read={
        "Surprise": "How far an actor’s partners in a period were from what the model expected of it.",
        "Level": "Its odds of a tie against the average actor’s, sending and receiving together.",
        "Partners seen": "How many others it sent events to, plus how many it received them from.",
    },
)
