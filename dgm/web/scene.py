"""A view resolved against its data: everything that the parts of the page draw from."""

from dataclasses import dataclass, replace

from dgm.analysis.estimates import Estimates
from dgm.events.actors import Actors
from dgm.figures.style import MAX_ACTORS, assign_colours
from dgm.settings import Settings
from dgm.timeline import Timeline
from dgm.web.backend.service import Backend
from dgm.web.view import View, quoted

_FIRST_ACTORS = {"casia": "PAK"}


@dataclass(frozen=True, eq=False)
class Scene:
    view: View  # complete and in its shortest form
    notices: list[str]
    estimates: Estimates
    colours: dict[int, str]  # the chosen actors, in order
    window: slice

    @property
    def actors(self) -> list[int]:
        return list(self.colours)


def resolve(query: str, backend: Backend) -> Scene:
    view, notices = View.parse(query)
    data = backend.catalogue.choose(view.data, notices)
    estimates = backend.estimates(data, Settings())
    actors = _chosen(estimates.actors, view.actors, _FIRST_ACTORS.get(data), notices)
    codes = [estimates.actors.codes[actor] for actor in actors]
    colours = assign_colours(codes, dict(view.colours))
    timeline = estimates.timeline
    window = _window(timeline, view, notices)
    view = replace(
        view,
        data=data,
        actors=tuple(codes),
        colours=_fewest_pins(colours),
        start=timeline.label(window.start) if window.start else None,
        end=timeline.label(window.stop - 1) if window.stop < timeline.count else None,
    )
    return Scene(view, notices, estimates, dict(zip(actors, colours.values(), strict=True)), window)


def _chosen(
    actors: Actors, wanted: tuple[str, ...] | None, usual: str | None, notices: list[str]
) -> list[int]:
    if wanted is None:
        first = actors.find(usual) if usual else None
        return [int(actors.by_activity[0]) if first is None else first]
    found = {text: actors.find(text) for text in wanted[: 2 * MAX_ACTORS]}
    if unknown := [quoted(text) for text, actor in found.items() if actor is None]:
        notices.append(f"This data set has no actor {' or '.join(unknown)}.")
    chosen = list(dict.fromkeys(actor for actor in found.values() if actor is not None))
    if len(chosen) > MAX_ACTORS or len(wanted) > len(found):
        notices.append(f"A chart shows up to {MAX_ACTORS} actors. Remove one to add another.")
    return chosen[:MAX_ACTORS]


def _fewest_pins(colours: dict[str, str]) -> tuple[tuple[str, str], ...]:
    pins: dict[str, str] = {}
    while (found := assign_colours(list(colours), pins)) != colours:
        code = next(code for code in colours if found[code] != colours[code])
        pins[code] = colours[code]
    return tuple(pins.items())


def _window(timeline: Timeline, view: View, notices: list[str]) -> slice:
    start = max(timeline.locate(view.start), 0) if view.start else 0
    stop = min(timeline.locate(view.end, end=True) + 1, timeline.count) if view.end else timeline.count
    if start < stop:
        return slice(start, stop)
    asked = " ".join(f"{word} {date}" for word, date in (("from", view.start), ("to", view.end)) if date)
    notices.append(f"There are no periods {asked}, so all are shown.")
    return slice(0, timeline.count)
