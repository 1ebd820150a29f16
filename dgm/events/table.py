"""The one table of events that every source is read into."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from dgm.arrays import Array, Bools, Ints
from dgm.errors import InputError, Note, Remedy
from dgm.events import periods
from dgm.events.actors import Actor, Actors
from dgm.events.kinds import Kind
from dgm.settings import Selection
from dgm.timeline import bound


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
    notes: tuple[Note, ...] = ()  # what the user must be told about the reading
    period: str | None = None  # where it does not depend on the span
    method: str = "filter"  # the usual one for these data
    selection: Selection = field(default_factory=Selection)  # as far as it is not the default


@dataclass(frozen=True, eq=False, repr=False)
class Events:
    """Rows of events, self-loops included, in no particular order."""

    time: Array  # datetime64[s] in UTC, or plain numbers
    source: Ints  # positions in `actors`
    target: Ints
    kind: Ints  # positions in `kinds`; -1 for none
    actors: Actors
    kinds: tuple[Kind, ...]
    origin: Origin
    span: tuple[Any, Any]  # the first and the last time
    resolution: str
    weight: Ints | None = None  # how many events each row stands for, at least 1; None if one each

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"<Events: {self.origin.title}, {len(self):,} events among {len(self.actors):,} actors>"

    @property
    def is_dated(self) -> bool:
        return self.time.dtype.kind == "M"

    @cached_property
    def usual_period(self) -> str:
        return self.origin.period or periods.suitable(self.span, self.resolution, len(self), len(self.actors))

    @property
    def usual_settings(self) -> dict[str, Any]:
        return {"period": self.usual_period, "method": self.origin.method}

    @property
    def notes(self) -> list[Note]:
        """All that the user must be told about the reading, stray dates included."""
        if not self.strays:
            return list(self.origin.notes)
        advice = f"to leave them out, set {{}} to {self.strays['since']} and {self.strays['until']}"
        return [*self.origin.notes, Note(self.stray_note, Remedy(("since", "until"), advice))]

    def worded_notes(self, spell: Callable[[str], str] = str) -> list[str]:
        """The notes as sentences. `spell` writes an option's name as the user would give it."""
        return [f"{note.worded(spell)}." for note in self.notes]

    @property
    def strays(self) -> dict[str, Any]:
        return dict(self.origin.reading.get("stray_dates", {}))

    @property
    def stray_note(self) -> str:
        rows, example, lines = (self.strays[fact] for fact in ("rows", "example", "lines"))
        subject = "1 date lies" if rows == 1 else f"{rows:,} dates lie"
        return f"{subject} far from the rest, such as {example} (line {lines[0]})"

    def cut(self, rows: slice | Ints | Bools) -> "Events":
        """These rows, among the same actors and over the same span."""
        return replace(
            self,
            time=self.time[rows],
            source=self.source[rows],
            target=self.target[rows],
            kind=self.kind[rows],
            weight=None if self.weight is None else self.weight[rows],
        )

    @property
    def span_in_words(self) -> list[str | float]:
        if self.is_dated:
            return [str(time.astype("datetime64[D]")) for time in self.span]
        return [int(time) if time % 1 == 0 else float(time) for time in self.span]

    def describe(self, spell: Callable[[str], str] = str) -> dict[str, Any]:
        """What the events are, and how they were read. `spell` is as for `worded_notes`."""
        first, last = self.span_in_words
        return {
            "title": self.origin.title,
            "events": len(self),
            "skipped": self.origin.skipped,
            "self_loops": int(np.count_nonzero(self.source == self.target)),
            "actors": len(self.actors),
            "first": first,
            "last": last,
            "directed": self.origin.directed,
            "level": self.origin.level,
            "period": self.usual_period,
            **self.origin.reading,
            "notes": self.worded_notes(spell),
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
                keep = (np.greater_equal if name == "since" else np.less_equal)(
                    columns[0], bound(text, name, self.time)
                )
                columns = [column[keep] for column in columns]
        time, source, target, kind = columns
        if not len(time):
            raise InputError(
                "no events are left between those dates", Remedy(("since", "until"), "change {}")
            )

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
        return Events(
            time,
            source,
            target,
            kind,
            actors,
            self.kinds,
            self.origin,
            (time.min(), time.max()),
            periods.resolution(time),
        )
