"""Finding a period's events by what people type."""

import re
from collections.abc import Sequence

import numpy as np

from dgm.arrays import Bools
from dgm.events import kinds
from dgm.events.table import Events
from dgm.phrasing import slug


def of_types(events: Events, types: Sequence[str]) -> Events:
    return events.cut(np.isin(events.kind, kinds.select(events.kinds, types))) if types else events


def matching(events: Events, text: str) -> Events:
    """Those that match every comma-separated part of `text`, unless it is as a whole an actor's name."""
    parts = [text] if events.actors.called(text) else filter(None, map(str.strip, text.split(",")))
    for part in parts:
        events = events.cut(_matches(events, part))
    return events


def _matches(events: Events, part: str) -> Bools:
    """A code, name or alias means that actor. Anything else may begin a word of an actor, type or date."""
    if named := events.actors.called(part):
        return _involves(events, named)
    wanted = f"-{slug(part)}"
    types = [at for at, kind in enumerate(events.kinds) if wanted in f"-{slug(f'{kind.name} {kind.group}')}"]
    actors = events.actors.with_word_beginning(part)
    return _involves(events, actors) | np.isin(events.kind, types) | _on_date(events, part)


def _involves(events: Events, actors: list[int]) -> Bools:
    return np.isin(events.source, actors) | np.isin(events.target, actors)


def _on_date(events: Events, part: str) -> Bools:
    """Written as the table or the sentences write it: 1998-08-21, or 21 August."""
    if not events.is_dated:
        times, which = np.unique(events.time, return_inverse=True)
        return np.array([f"{time:.15g}" == part for time in times], dtype=bool)[which]
    days, which = np.unique(events.time.astype("datetime64[D]"), return_inverse=True)
    begins = re.compile(rf"(?<![\w-]){re.escape(' '.join(part.split()))}", re.IGNORECASE).search
    spellings = (
        f"{day} | {day.day} {day:%B %Y} | {day.day} {day:%b %Y} | {day:%B} {day.day}" for day in days.tolist()
    )
    return np.array([bool(begins(text)) for text in spellings], dtype=bool)[which]
