"""The one table of events that every source is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dgm.arrays import Array, Ints
from dgm.errors import InputError
from dgm.events.actors import Actor, Actors
from dgm.events.kinds import Kind
from dgm.timeline import moment


@dataclass(frozen=True)
class Origin:
    """Where events came from, and how they were read."""

    title: str
    credit: str
    level: str
    levels: tuple[str, ...]
    simulated: bool = False
    directed: bool = True
    skipped: int = 0
    reading: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Events:
    """One row an event, self-loops included, in no particular order."""

    time: Array  # datetime64[s]
    source: Ints  # positions in `actors`
    target: Ints
    kind: Ints  # positions in `kinds`; -1 for none
    actors: Actors
    kinds: tuple[Kind, ...]
    origin: Origin
    span: tuple[Any, Any]  # the first and the last time

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"<Events: {self.origin.title}, {len(self):,} events among {len(self.actors):,} actors>"

    def cut(self, rows: slice | Ints) -> "Events":
        """These rows, among the same actors and over the same span."""
        return replace(
            self,
            time=self.time[rows],
            source=self.source[rows],
            target=self.target[rows],
            kind=self.kind[rows],
        )

    def describe(self) -> dict[str, Any]:
        first, last = (str(time.astype("datetime64[D]")) for time in self.span)
        return {
            "title": self.origin.title,
            "events": len(self),
            "skipped": self.origin.skipped,
            "self_loops": int(np.count_nonzero(self.source == self.target)),
            "actors": len(self.actors),
            "first": first,
            "last": last,
            "level": self.origin.level,
            **self.origin.reading,
            "credit": self.origin.credit,
        }


@dataclass(frozen=True, eq=False)
class Rows:
    """Events as a reader found them: `source` and `target` point into `labels`, which may repeat an actor."""

    time: Array
    source: Ints
    target: Ints
    kind: Ints
    labels: Sequence[Actor]
    kinds: tuple[Kind, ...]
    origin: Origin

    def to_events(self, *, since: str | None = None, until: str | None = None) -> Events:
        """Cut to the dates, join labels with one code, and drop actors left without events."""
        columns = [self.time, self.source, self.target, self.kind]
        for name, text in (("since", since), ("until", until)):
            if text is not None:
                keep = _within(columns[0], name, text)
                columns = [column[keep] for column in columns]
        time, source, target, kind = columns
        if not len(time):
            raise InputError("no events are left between since and until")

        used = np.zeros(len(self.labels), dtype=bool)
        used[source] = used[target] = True
        by_code = {self.labels[at].code: self.labels[at] for at in np.flatnonzero(used).tolist()}
        codes = sorted(by_code)
        position = {code: at for at, code in enumerate(codes)}
        actor_of = np.array([position.get(label.code, -1) for label in self.labels], dtype=np.int32)
        source, target = actor_of[source], actor_of[target]

        sent, received, own = (
            np.bincount(side, minlength=len(codes)) for side in (source, target, source[source == target])
        )
        actors = Actors(
            codes=codes,
            names=[by_code[code].name for code in codes],
            aliases={position[code]: actor.aliases for code, actor in by_code.items() if actor.aliases},
            events=sent + received - own,
        )
        return Events(time, source, target, kind, actors, self.kinds, self.origin, (time.min(), time.max()))


def _within(time: Array, bound: str, text: str) -> Array:
    try:
        limit = moment(str(text), end=bound == "until")
    except InputError as error:
        raise InputError(f"{bound}: {error}") from None
    keep: Array = time >= limit if bound == "since" else time <= limit
    return keep
