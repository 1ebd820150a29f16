"""Titles and credits, the same on the page and in every export."""

import math
from collections.abc import Sequence

from dgm.analysis.estimates import Estimates
from dgm.phrasing import listed
from dgm.settings import DISCOUNT, THRESHOLD
from dgm.timeline import Timeline


def roles(estimates: Estimates) -> list[tuple[str, str]]:
    """Each effect's name, and what it is the odds of."""
    if estimates.origin.directed:
        return [("Sending", "sending"), ("Receiving", "receiving")]
    return [("Activity", "a tie")]


def paths_title(estimates: Estimates, actors: Sequence[int]) -> str:
    if not actors:
        return f"{estimates.origin.title}: when the network changed"
    subject = listed([title.lower() for title, _ in roles(estimates)])
    return f"{listed([estimates.actors.names[actor] for actor in actors])}: {subject} over time"


def paths_key(scale: str, rivals: Sequence[str]) -> str:
    marks = {"snapshots": "Rings are snapshots.", "smoothing": "Dashes are smoothing."}
    key = "Bands are 95% intervals; ▲ marks a surprise." if scale == "effect" else "▲ marks a surprise."
    return " ".join([key, *(marks[rival] for rival in rivals)])


def markers_key(estimates: Estimates, window: slice) -> str:
    return "Dashed lines are markers." * bool(estimates.totals[window]["reinitialised"].any())


def span(estimates: Estimates, window: slice) -> str:
    timeline = estimates.timeline
    periods = range(timeline.count)[window]
    ends = [timeline.briefly(period) for period in (periods[0], periods[-1])]
    if timeline.unit == "week":  # by its last day, or the span would seem to end six days early
        sunday = timeline.start(periods[-1]) + 6
        ends[1] = Timeline.spanning(sunday, sunday, "day").briefly(0)
    return " to ".join(dict.fromkeys(ends))


def setting(estimates: Estimates, window: slice | None) -> str:
    """The data, and every setting that is not the default: a reader must never have to guess them."""
    origin, settings = estimates.origin, estimates.settings
    threshold = (
        "no reinitialisation" if math.isinf(settings.threshold) else f"threshold {settings.threshold:g}"
    )
    parts = [
        (origin.title, True),
        (estimates.timeline.adverb, True),
        (window and span(estimates, window), window),
        (f"by {origin.level}", origin.level != origin.levels[0]),
        (f"{listed([name.replace('-', ' ') for name in settings.types])} only", settings.types),
        ("undirected", not origin.directed),
        (settings.method, settings.method != "filter"),
        ("with hindsight", settings.smooth),
        (f"discount {settings.discount:g}", settings.discount != DISCOUNT),
        (threshold, settings.threshold != THRESHOLD),
    ]
    return ", ".join(str(text) for text, applies in parts if applies) + "."


def credit(estimates: Estimates) -> str:
    return f"Data: {estimates.origin.credit}. Method: W. F. Szewczyk."
