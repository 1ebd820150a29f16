"""A view resolved against its data: everything that the parts of the page draw from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from dgm.analysis.estimates import Estimates
from dgm.analysis.history import EventLog
from dgm.errors import InputError
from dgm.events import kinds
from dgm.events.actors import Actors
from dgm.events.table import Events
from dgm.figures.style import MAX_CHARTED_ACTORS, assign_colours
from dgm.graphs import check_size
from dgm.network import hindsight
from dgm.settings import Settings
from dgm.timeline import Timeline
from dgm.web import deck
from dgm.web.backend.service import Backend
from dgm.web.backend.tasks import Source
from dgm.web.view import View, quoted

_FIRST_ACTORS = {"casia": "PAK"}


@dataclass(frozen=True, eq=False)
class Scene:
    view: View  # complete and in its shortest form
    link: str  # the query that gives this scene; for a slide, that is not the view's own
    notices: list[str]
    backend: Backend
    source: Source
    log: EventLog
    estimates: Estimates
    colours: dict[int, str]  # the chosen actors, in order
    window: slice
    at: int | None
    slide: deck.Slide | None

    @property
    def actors(self) -> list[int]:
        return list(self.colours)

    @property
    def is_explaining(self) -> bool:
        return self.at is not None and self.view.tab in ("paths", "density")

    @property
    def period(self) -> int:
        """The period to show where one is needed: the chosen one, else the most eventful in the window."""
        if self.at is not None:
            return self.at
        misfit = self.estimates.totals[self.window]["misfit"]
        return int(self.window.start + np.nan_to_num(misfit, nan=-1).argmax())

    def estimates_by(self, method: str) -> Estimates:
        return self.backend.estimates(
            self.source, replace(self.estimates.settings, method=method, smooth=False)
        )


def resolve(query: str, backend: Backend) -> Scene:
    """Whatever in the link cannot be used is named in a notice, and the rest is shown."""
    asked, notices = View.parse(query if query.strip("?") else backend.catalogue.opening_query)
    view, slide = _of_slide(asked, notices)
    source, log = open_data(view, backend, notices)
    settings = _settings(view, log.events, notices)
    estimates = backend.estimates(source, settings)
    timeline = estimates.timeline

    actors = _chosen(estimates.actors, view.actors, _FIRST_ACTORS.get(source.name), notices)
    codes = [estimates.actors.codes[actor] for actor in actors]
    colours = assign_colours(codes, dict(view.colours))
    window, at = _window(timeline, view, notices), _period(timeline, view.at, notices)
    view = replace(
        view,
        data=source.name,
        level=source.options.level,
        actors=tuple(codes),
        colours=_fewest_pins(colours),
        start=timeline.label(window.start) if window.start else None,
        end=timeline.label(window.stop - 1) if window.stop < timeline.count else None,
        at=None if at is None else timeline.label(at),
        period=None if settings.period == log.events.usual_period else settings.period,
        types=settings.types,
        smooth=settings.smooth,
        compare=tuple(method for method in view.compare if method != settings.method),
    )
    link = View(deck=view.deck, slide=view.slide, theme=view.theme, embed=view.embed) if slide else view
    chosen = dict(zip(actors, colours.values(), strict=True))
    return Scene(view, link.query(), notices, backend, source, log, estimates, chosen, window, at, slide)


def open_data(view: View, backend: Backend, notices: list[str]) -> tuple[Source, EventLog]:
    source = backend.catalogue.source(view.data, notices)
    cut = {name: date for name, date in (("since", view.since), ("until", view.until)) if date}
    source = replace(source, options=replace(source.options, **cut))  # type: ignore[arg-type]
    log = backend.log(source)
    levels = log.events.origin.levels
    if view.level in levels[1:]:
        source = replace(source, options=replace(source.options, level=view.level))
        return source, backend.log(source)
    if view.level not in (None, levels[0]):
        notices.append(f"This data set has no level {quoted(view.level)}; it has {' and '.join(levels)}.")
    return source, log


def check_fittable(events: Events) -> None:
    check_size(len(events.actors), Timeline.spanning(*events.span, events.usual_period))


def _of_slide(view: View, notices: list[str]) -> tuple[View, deck.Slide | None]:
    """A slide brings its own view, and is always presented."""
    if view.slide is None:
        return view, None
    slides = deck.decode(view.deck) if view.deck else ()
    if view.slide > len(slides):
        notices.append(f"The link’s deck has no slide {view.slide}.")
    if not slides:
        return replace(view, slide=None), None
    number = min(view.slide, len(slides))
    own, own_notices = View.parse(slides[number - 1].query)
    notices += own_notices
    shown = replace(own, deck=view.deck, slide=number, present=True, theme=view.theme, embed=view.embed)
    return shown, slides[number - 1]


@contextmanager
def _or_ignore(setting: str, notices: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        notices.append(f"The setting {quoted(setting)} was ignored: {str(error).removeprefix('types: ')}.")


def _settings(view: View, events: Events, notices: list[str]) -> Settings:
    settings = Settings(
        period=events.usual_period, discount=view.discount, threshold=view.threshold, method=view.method
    )
    if view.period:
        with _or_ignore(f"period={view.period}", notices):
            timeline = Timeline.spanning(*events.span, view.period)
            check_size(len(events.actors), timeline)
            settings = replace(settings, period=timeline.unit)
    for name in sorted(view.types):
        with _or_ignore(f"types={name}", notices):
            kinds.select(events.kinds, [name])
            settings = replace(settings, types=(*settings.types, name))
    if view.smooth:
        with _or_ignore("smooth=1", notices):
            hindsight.check_size(len(events.actors), Timeline.spanning(*events.span, settings.period).count)
            settings = replace(settings, smooth=True)
    return settings


def _period(timeline: Timeline, text: str | None, notices: list[str]) -> int | None:
    if text is None:
        return None
    with _or_ignore(f"at={text}", notices):
        period = int(text[1:]) if text.startswith("@") else timeline.locate(text)
        if 0 <= period < timeline.count:
            return period
        raise InputError("it lies outside this data set")
    return None


def _chosen(
    actors: Actors, wanted: tuple[str, ...] | None, usual: str | None, notices: list[str]
) -> list[int]:
    if wanted is None:
        first = actors.find(usual) if usual else None
        return [int(actors.by_activity[0]) if first is None else first]
    found = {text: actors.find(text) for text in wanted[: 2 * MAX_CHARTED_ACTORS]}
    if unknown := [quoted(text) for text, actor in found.items() if actor is None]:
        notices.append(f"This data set has no actor {' or '.join(unknown)}.")
    chosen = list(dict.fromkeys(actor for actor in found.values() if actor is not None))
    if len(chosen) > MAX_CHARTED_ACTORS or len(wanted) > len(found):
        notices.append(f"A chart shows up to {MAX_CHARTED_ACTORS} actors. Remove one to add another.")
    return chosen[:MAX_CHARTED_ACTORS]


def _fewest_pins(colours: dict[str, str]) -> tuple[tuple[str, str], ...]:
    pins: dict[str, str] = {}
    while (found := assign_colours(list(colours), pins)) != colours:
        code = next(code for code in colours if found[code] != colours[code])
        pins[code] = colours[code]
    return tuple(pins.items())


def _window(timeline: Timeline, view: View, notices: list[str]) -> slice:
    start, stop = 0, timeline.count
    with _or_ignore(f"from={view.start}", notices):
        start = max(timeline.locate(view.start), 0) if view.start else start
    with _or_ignore(f"to={view.end}", notices):
        stop = min(timeline.locate(view.end, end=True) + 1, stop) if view.end else stop
    if start < stop:
        return slice(start, stop)
    asked = " ".join(f"{word} {date}" for word, date in (("from", view.start), ("to", view.end)) if date)
    notices.append(f"There are no periods {asked}, so all are shown.")
    return slice(0, timeline.count)
