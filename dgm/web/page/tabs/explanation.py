"""Why did that happen? One period in plain words and numbers, down to its events."""

import math
from typing import Any

import numpy as np
import polars as pl
from dash import html
from dash.development.base_component import Component

from dgm import phrasing
from dgm.analysis import tables
from dgm.analysis.estimates import Estimates
from dgm.analysis.explanation import Explanation, explain, matching_events
from dgm.arrays import Ints
from dgm.events.table import Events
from dgm.figures import titles
from dgm.web.page import controls
from dgm.web.page.tabs.tab import Details
from dgm.web.scene import Scene

_EVENTS_A_PAGE = 15
_DECISIVE_SHARE = 0.4
_NOTABLE_SURPRISE = 10
_MOST_DAYS = 100


def details(scene: Scene) -> Details:
    if scene.at is None:
        return Details()
    estimates, found = _explained(scene)
    events, rows = matching_events(scene.log, estimates, scene.at, scene.view.find)
    above: list[Component | None] = [
        _heading(estimates, scene.at),
        html.P(_summary(estimates, found), className="lead"),
    ]
    if found.movers:
        above.append(html.Div([_movers(estimates, found), _ties(estimates, found)], className="side-by-side"))
    above += [html.H3("The events"), _days(scene, estimates)]
    return Details(above, _events(scene, events, rows))


def as_caption(scene: Scene) -> str:
    """The explanation's words alone, for a slide."""
    parts = [part for part in _summary(*_explained(scene)) if not isinstance(part, html.Button)]
    return f"In {scene.estimates.timeline.in_words(scene.period)}: " + "".join(
        getattr(part, "children", part) for part in parts
    )


def _explained(scene: Scene) -> tuple[Estimates, Explanation]:
    estimates = scene.estimates_by("filter")  # what was expected is the filter's, whatever is drawn
    history = scene.backend.history(scene.source, estimates.settings)
    return estimates, explain(estimates, scene.log, history, scene.period)


def _heading(estimates: Estimates, period: int) -> Component:
    timeline = estimates.timeline
    steps = [
        controls.change(
            sign, {"at": timeline.label(other), "page": None, "find": None}, "button small", aria_label=name
        )
        for sign, other, name in (("‹", period - 1, "Previous period"), ("›", period + 1, "Next period"))
        if 0 <= other < timeline.count
    ]
    close = controls.change("Close", {"at": None, "page": None, "find": None}, "button small")
    return html.Div(
        [html.H2(f"What happened in {timeline.in_words(period)}"), *steps, close], className="row"
    )


def _summary(estimates: Estimates, found: Explanation) -> list[Any]:
    total, names = found.total, estimates.actors.names
    each = 1 if estimates.origin.directed else 2
    seen = phrasing.counted(int(total["edges"]) // each, "tie")
    if total["gap"]:
        return [
            "The data hold no event at all here. That is read as a gap in coverage, not as a quiet period."
        ]
    if not found.movers:
        return [f"The filter starts here, on {seen}, so nothing was expected yet."]

    leaders = [names[actor] for actor, cell in found.movers[:2] if cell["surprise"] > _NOTABLE_SURPRISE]
    lead = f"{phrasing.listed(leaders)} moved most. " if leaders else "No actor stood out. "
    threshold = estimates.settings.threshold
    verdict = f"above the threshold of {threshold:g}, so the filter reinitialised"
    if not total["reinitialised"]:
        verdict = (
            "and reinitialisation is off"
            if math.isinf(threshold)
            else f"within the threshold of {threshold:g}"
        )
    text = [
        html.Strong(lead),
        f"The network had {seen} where {phrasing.number(total['predicted_edges'] / each)} were expected, "
        f"{found.new_ties // each:,} of them never seen before. The misfit was {total['misfit']:.1f} "
        f"(about 1 is usual), {verdict}. ",
    ]
    if leaders and (day := found.decisive_day) and day.share > _DECISIVE_SHARE:
        date: Any = day.date.item()
        involved = phrasing.listed([names[actor] for actor in day.actors], 5)
        text += [
            html.Strong(f"One day, {date.day} {date:%B}, accounts for {day.share:.0%} of the surprise"),
            f", with events involving {involved}. ",
            controls.change(
                "Show that day’s events",
                {"find": str(day.date), "page": None},
                "inline",
                data_reveal="finder",
            ),
        ]
    return text + [" The data cover only part of this period, so it looks quieter than it was."] * bool(
        total["partial"]
    )


def _movers(estimates: Estimates, found: Explanation) -> Component:
    roles = [title for title, _ in titles.roles(estimates)]
    rows = [
        [
            controls.show_actor(estimates.actors, actor),
            *(
                [f"{cell['seen'][role]:,}", html.Small(f" vs {phrasing.number(cell['predicted'][role])}")]
                for role in range(len(roles))
            ),
            phrasing.number(cell["surprise"]),
        ]
        for actor, cell in found.movers
    ]
    heading = html.H3(["Most surprising actors", html.Small("partners seen vs expected")])
    return html.Div([heading, controls.table(["Actor", *roles, "Surprise"], rows, "numbers")])


def _ties(estimates: Estimates, found: Explanation) -> Component:
    names, arrow = estimates.actors.names, controls.arrow(estimates.origin.directed)
    rows = [
        [
            [f"{names[tie.source]} {arrow} {names[tie.target]}", *[controls.new_badge()] * tie.is_new],
            f"1 in {float(f'{1 / tie.probability:.2g}'):,.0f}"
            if tie.probability < 0.1
            else phrasing.percent(tie.probability),
        ]
        for tie in found.unexpected
    ]
    table = (
        controls.table(["Tie", "Chance given"], rows, "numbers")
        if rows
        else html.P("There were no ties.", className="hint")
    )
    return html.Div([html.H3("Least expected ties"), table])


def _days(scene: Scene, estimates: Estimates) -> Component | None:
    """A bar for each day, so that a single story shows as a spike."""
    if scene.at is None or not scene.log.events.is_dated or scene.log.events.resolution[-1] in "MY":
        return None
    days = np.arange(*estimates.timeline.starts(np.array([scene.at, scene.at + 1])), dtype="datetime64[D]")
    events, rows = matching_events(scene.log, estimates, scene.at)
    if not 1 < len(days) <= _MOST_DAYS or not len(rows):
        return None
    counts = np.bincount(
        (events.time[rows].astype("datetime64[D]") - days[0]).astype(int), minlength=len(days)
    )
    bars = [
        html.Span(
            className="day chosen" if str(day) == scene.view.find else "day",
            style={"--height": f"{count / counts.max():.0%}"},
            title=f"{day}: {phrasing.counted(count, 'event')}",
            **controls.setting({"find": None if str(day) == scene.view.find else str(day), "page": None}),
        )
        for day, count in zip(days, counts.tolist(), strict=True)
    ]
    peak = (
        f"Events by day, {days[0]} to {days[-1]}. The most were on {days[counts.argmax()]}: {counts.max():,}."
    )
    return html.Figure([html.Div(bars, className="days"), html.Figcaption(peak)])


def _events(scene: Scene, events: Events, rows: Ints) -> list[Component]:
    if not len(rows):
        return [
            html.P(
                "No event matches the filter." if scene.view.find else "There were no events.",
                className="hint",
            )
        ]
    paging = controls.Paging.of(scene.view.page, len(rows), _EVENTS_A_PAGE)
    listed = tables.events(events.cut(rows[paging.rows])).select(
        "date", "source_name", "target_name", "type", "class"
    )
    lines = [
        [str(date), source, target, [(kind or "").capitalize(), *[html.Small(group)] * bool(group)]]
        for date, source, target, kind, group in listed.iter_rows()
    ]
    columns = ["Date", "Source", "Target", "Type"][: 4 if events.kinds else 3]
    table = controls.table(columns, [line[: len(columns)] for line in lines], "events")
    return [table, paging.buttons(controls.download("Download these as CSV", "details.csv", "quiet"))]


def events_table(scene: Scene) -> pl.DataFrame:
    events, rows = matching_events(scene.log, scene.estimates, scene.period, scene.view.find)
    return tables.events(events.cut(rows))
