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

    merged: set[str] = set()  # the names given so far

    def present(names: Iterable[str], option: str, joining: str = "") -> set[int]:
        found = {name: events.actors.find(name) for name in names}
        known = merged | {joining}
        try:
            if absent := [name for name, actor in found.items() if actor is None and name not in known]:
                uncut().actors.require(absent)
            for name, actor in found.items():
                if actor is not None and events.actors.codes[actor] in merged - {joining}:
                    _check_is_whole(name, events.actors.label(actor))
        except InputError as error:
            raise InputError(error.cause, Remedy((option,), "change {}")) from None
        return {actor for actor in found.values() if actor is not None}

    for name, members in selection.merge:
        events = _relabelled(events, _merged(events.actors, name, present(members, "merge", name)))
        merged.add(name)
    if selection.drop:
        events = _only(events, set(range(len(events.actors))) - present(selection.drop, "drop"))
    if selection.busiest and selection.busiest < len(events.actors):
        events = _only(events, set(events.actors.by_activity[: selection.busiest].tolist()))
    if not len(events):
        raise InputError("no events are left among these actors", Remedy(("drop", "busiest"), "change {}"))
    return events


def _check_is_whole(name: str, whole: Actor) -> None:
    """To drop or merge one member would silently take all the others with it."""
    if not _is_called(whole, name):
        raise InputError(f"{name!r} has already been merged into {whole.code!r}")


def _is_called(actor: Actor, name: str) -> bool:
    return name.casefold() in (actor.code.casefold(), actor.name.casefold())


def _merged(actors: Actors, name: str, members: set[int]) -> list[Actor | None]:
    """An actor whose code or name is `name` is one of the members."""
    members = members | {at for at in range(len(actors)) if _is_called(actors.label(at), name)}
    # The members' codes and names still find it, so that a link to one of them shows the whole.
    labels = map(actors.label, sorted(members))
    spellings = [text for code, own, aliases in labels for text in (code, own, *aliases)]
    namesakes = [actors.names[at] for at in members if actors.codes[at] == name]
    whole = Actor(name, namesakes[0] if namesakes else name, tuple(dict.fromkeys(spellings)))
    return [whole if at in members else actors.label(at) for at in range(len(actors))]


def _only(events: Events, kept: set[int]) -> Events:
    """The events among these actors. One who is left without any goes too, as after `since`."""
    actors = events.actors
    is_kept, is_used = np.zeros((2, len(actors)), dtype=bool)
    is_kept[list(kept)] = True
    events = events.cut(is_kept[events.source] & is_kept[events.target])
    is_used[events.source] = is_used[events.target] = True
    return _relabelled(events, [actors.label(at) if is_used[at] else None for at in range(len(actors))])


def _relabelled(events: Events, labels: Sequence[Actor | None]) -> Events:
    """`labels` says who each actor now is. One without events may be nobody."""
    by_code = {label.code: label for label in labels if label}
    position = {code: at for at, code in enumerate(sorted(by_code))}
    new = np.array([position[label.code] if label else -1 for label in labels], dtype=np.int32)
    events = replace(events, source=new[events.source], target=new[events.target])
    ordered = [by_code[code] for code in position]
    return replace(events, actors=Actors.of(ordered, events.source, events.target, events.weight))
