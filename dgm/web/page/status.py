"""What the scripts in assets/ are told about the view that has just been drawn."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dgm import phrasing
from dgm.errors import LimitError
from dgm.figures import titles
from dgm.figures.export import Chart
from dgm.network import hindsight
from dgm.web import deck
from dgm.web.page.tabs import TABS
from dgm.web.scene import Scene
from dgm.web.view import View


def of(scene: Scene, chart: Chart) -> dict[str, Any]:
    view, estimates = scene.view, scene.estimates
    timeline = estimates.timeline
    explaining = scene.is_explaining
    names = phrasing.listed([estimates.actors.names[actor] for actor in scene.actors])
    subject = names if view.tab == "paths" and not scene.slide else chart.title
    zoom = titles.span(estimates, scene.window) if view.start or view.end else ""
    return _common(view) | {
        "query": scene.link,
        "view": view.without("deck", "slide", "present", "embed", "theme").query(),
        "dataTitle": estimates.origin.title,
        "exact": not scene.notices,
        "title": " · ".join(filter(None, [subject, estimates.origin.title, zoom, "dgm"])),
        "colours": dict(zip(view.actors or (), scene.colours.values(), strict=True)),
        "defaults": View.defaults()
        | {"period": scene.log.events.usual_period, "data": view.data, "level": estimates.origin.levels[0]},
        "placeholders": {
            "from": timeline.label(0),
            "to": timeline.label(timeline.count - 1),
            "find": "Actor, type or date; commas combine" if explaining else "Name or code",
        },
        "period": {
            "index": scene.period,
            "first": scene.window.start,
            "last": scene.window.stop - 1,
            "words": timeline.in_words(scene.period),
            "markers": np.flatnonzero(estimates.totals["reinitialised"]).tolist(),
        },
        "whyNot": {
            "smooth": _past_limit(hindsight.check_size, scene),
        },
        "flags": {
            "zoomed": bool(zoom) and not TABS[view.tab].has_slider,
            "explaining": explaining,
            "finding": explaining or view.tab == "actors",
            "sliding": TABS[view.tab].has_slider,
        },
    }


def of_failure(query: str, view: View) -> dict[str, Any]:
    return _common(view) | {
        "query": query,
        "exact": False,
        "title": "Not available · dgm",
        "flags": {"failed": True},
    }


def _common(view: View) -> dict[str, Any]:
    data = (
        View(data=view.data, level=view.level, since=view.since, until=view.until).query()
        if view.data
        else None
    )
    return {
        "panes": {"actors": data, "settings": data, "slides": View(deck=view.deck).query()},
        "slides": len(deck.decode(view.deck)) if view.deck else 0,
        "colours": {},
        "defaults": View.defaults(),
    }


def _past_limit(check: Callable[[int, int], None], scene: Scene) -> str:
    try:
        check(len(scene.estimates.actors), scene.estimates.timeline.count)
    except LimitError as error:
        return f"Not available: {error}."
    return ""
