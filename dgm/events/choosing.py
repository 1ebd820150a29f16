"""Choosing the actors: merging some, dropping some, or keeping only the busiest."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from dgm.errors import InputError, Remedy
from dgm.events.actors import Actor, Actors
from dgm.events.table import Events
from dgm.settings import Selection


def choose_actors(events: Events, selection: Selection, uncut: Callable[[], Events]) -> Events:
    """First the merges, then the drops, then the busiest of those left. The periods stay as they were.

    `uncut` gives the events of all dates: to name an actor that only the cut has removed is no mistake.
    """

    def present(names: Iterable[str], option: str) -> set[int]:
        found = {name: events.actors.find(name) for name in names}
        merged = {merge.name for merge in selection.merge}
        if absent := [name for name, actor in found.items() if actor is None and name not in merged]:
            try:
                uncut().actors.require(absent)
            except InputError as error:
                raise InputError(error.cause, Remedy((option,), "change {}")) from None
        return {actor for actor in found.values() if actor is not None}

    for merge in selection.merge:
        events = _relabelled(events, _merged(events.actors, merge.name, present(merge.members, "merge")))
    if selection.drop:
        events = _only(events, set(range(len(events.actors))) - present(selection.drop, "drop"))
    if selection.busiest and selection.busiest < len(events.actors):
        events = _only(events, set(events.actors.by_activity[: selection.busiest].tolist()))
    if not len(events):
        raise InputError("no events are left among these actors", Remedy(("drop", "busiest"), "change {}"))
    return events


def _merged(actors: Actors, name: str, members: set[int]) -> list[Actor | None]:
    """An actor whose code or name is `name` is one of the members."""
    members = members | {at for at in range(len(actors)) if name in (actors.codes[at], actors.names[at])}
    # The members' codes and names still find it, so that a link to one of them shows the whole.
    spellings = [text for at in sorted(members) for text in (actors.codes[at], actors.names[at])]
    namesakes = [actors.names[at] for at in members if actors.codes[at] == name]
    whole = Actor(name, namesakes[0] if namesakes else name, tuple(dict.fromkeys(spellings)))
    return [whole if at in members else actors.label(at) for at in range(len(actors))]


def _only(events: Events, kept: set[int]) -> Events:
    actors = events.actors
    return _relabelled(events, [actors.label(at) if at in kept else None for at in range(len(actors))])


def _relabelled(events: Events, labels: Sequence[Actor | None]) -> Events:
    """`labels` says who each actor now is; the events of one who is nobody are left out."""
    by_code = {label.code: label for label in labels if label}
    position = {code: at for at, code in enumerate(sorted(by_code))}
    new = np.array([position[label.code] if label else -1 for label in labels], dtype=np.int32)
    events = replace(events, source=new[events.source], target=new[events.target])
    if None in labels:
        events = events.cut((events.source >= 0) & (events.target >= 0))
    ordered = [by_code[code] for code in position]
    return replace(events, actors=Actors.of(ordered, events.source, events.target, events.weight))
