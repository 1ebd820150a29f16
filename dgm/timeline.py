"""Time cut into periods, and the one way that periods are written and read back."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from dgm.arrays import Array, Ints
from dgm.errors import InputError


class _Unit(NamedTuple):
    tick: str  # the NumPy unit that counts it
    ticks: int
    shift: int  # ticks from a period's start to NumPy's epoch
    in_words: str
    briefly: str


UNITS = {
    "day": _Unit("D", 1, 0, "{0.day} {0:%B %Y}", "{0.day} {0:%b %Y}"),
    # 1 January 1970 was a Thursday.
    "week": _Unit("D", 7, 3, "the week of {0.day} {0:%B %Y}", "{0.day} {0:%b %Y}"),
    "month": _Unit("M", 1, 0, "{0:%B %Y}", "{0:%b %Y}"),
    "quarter": _Unit("M", 3, 0, "Q{1} {0.year}", "Q{1} {0.year}"),
    "year": _Unit("Y", 1, 0, "{0.year}", "{0.year}"),
}


@dataclass(frozen=True)
class Timeline:
    """`count` consecutive periods, the first of which is number `first` since the epoch."""

    unit: str
    first: int
    count: int

    @classmethod
    def spanning(cls, first: np.datetime64, last: np.datetime64, unit: str) -> "Timeline":
        if unit not in UNITS:
            raise InputError(f"period must be one of {', '.join(UNITS)}, not {unit!r}")
        start, end = cls(unit, 0, 0).index(np.array([first, last])).tolist()
        return cls(unit, start, end - start + 1)

    @property
    def adverb(self) -> str:
        return "daily" if self.unit == "day" else f"{self.unit}ly"

    def partly_covered(self, first: np.datetime64, last: np.datetime64) -> tuple[bool, bool]:
        """Whether data from `first` to `last` miss over 15% of the first period, and of the last."""
        edges = self.starts(np.array([0, 1, self.count - 1, self.count]))
        first, last = first.astype("datetime64[D]"), last.astype("datetime64[D]") + 1
        return (first - edges[0]) / (edges[1] - edges[0]) > 0.15, (edges[3] - last) / (
            edges[3] - edges[2]
        ) > 0.15

    def index(self, times: Array) -> Ints:
        """The period of each time, counted from 0; it may lie outside the timeline."""
        unit = UNITS[self.unit]
        ticks: Ints = times.astype(f"datetime64[{unit.tick}]").view(np.int64)
        return (ticks + unit.shift) // unit.ticks - self.first

    def starts(self, periods: Array | None = None) -> Array:
        """When each of these periods begins; by default, all of them."""
        unit = UNITS[self.unit]
        numbers = self.first + (np.arange(self.count) if periods is None else periods)
        ticks: Array = numbers * unit.ticks - unit.shift
        return ticks.astype(f"datetime64[{unit.tick}]").astype("datetime64[D]")

    def start(self, period: int) -> np.datetime64:
        start: np.datetime64 = self.starts(np.array([period]))[0]
        return start

    def label(self, period: int) -> str:
        """The period as a link writes it: 1998, 1998-08 or 1998-08-03."""
        return str(self.start(period).astype(f"datetime64[{UNITS[self.unit].tick}]"))

    def in_words(self, period: int) -> str:
        return self._written(period, UNITS[self.unit].in_words)

    def briefly(self, period: int) -> str:
        return self._written(period, UNITS[self.unit].briefly)

    def _written(self, period: int, template: str) -> str:
        start: datetime = self.start(period).astype("datetime64[s]").item()
        return template.format(start, (start.month + 2) // 3)

    def locate(self, text: str, *, end: bool = False) -> int:
        """The period in which the date `text` begins, or ends."""
        return int(self.index(np.array([moment(text, end=end)]))[0])


def moment(text: str, *, end: bool = False) -> np.datetime64:
    """The first or last second of a year, month or day written the ISO way."""
    problem = InputError(f"{text!r} is not a date such as 1998, 1998-08 or 1998-08-20")
    if not re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}", text):
        raise problem
    try:
        start = np.datetime64(text)
    except ValueError:
        raise problem from None
    second: np.datetime64 = (start + int(end)).astype("datetime64[s]") - int(end)
    return second
