"""An account of the rows that give no event, or a doubtful one."""

from typing import Any

import numpy as np

from dgm.arrays import Array, Bools
from dgm.errors import Note, Remedy
from dgm.events.reading import times
from dgm.events.reading.options import NeedsOptionError, Options
from dgm.events.reading.parts import EXAMPLES, Part
from dgm.events.reading.row_arrays import Collector, RowArrays
from dgm.phrasing import counted
from dgm.timeline import bound


def skip(faults: dict[str, Bools], keep: Bools, rows: RowArrays, parts: list[Part]) -> dict[str, Any]:
    """Takes faulty rows out of `keep`. Each is counted under its first fault."""
    skipped = {}
    for reason, faulty in faults.items():
        if len(found := np.flatnonzero(faulty & keep)):
            skipped[reason] = {"rows": len(found), "lines": places(found, rows, parts)}
            keep &= ~faulty
    return skipped


def skipped_notes(skipped: dict[str, Any]) -> list[Note]:
    return [
        Note(f"Skipped {counted(entry['rows'], 'row')} with {why} ({lines_of(entry)})")
        for why, entry in skipped.items()
    ]


def require_events(
    keep: Bools, skipped: dict[str, Any], rows: RowArrays, collector: Collector, title: str
) -> None:
    unreadable = skipped.get("a date that could not be read")
    if unreadable and unreadable["rows"] > keep.sum():
        example = next((f" such as {text[:40]!r}" for text in collector.dates.texts()[1:2]), "")
        raise NeedsOptionError(
            f"{title}: most dates could not be read{example} ({lines_of(unreadable)})",
            Remedy(("date", "date_format"), "check {}"),
        )
    if not keep.any():
        why = "; ".join(f"{counted(entry['rows'], 'row')} with {reason}" for reason, entry in skipped.items())
        raise NeedsOptionError(
            f"{title} has no row with a date, a source and a target" + (f": {why}" if why else "")
        )


def strays(time: Array, options: Options) -> dict[str, Any] | None:
    far = times.strays(time)
    if far is None:
        return None
    since, until = (str(edge.astype("datetime64[D]")) for edge in (time[~far].min(), time[~far].max()))
    if options.since:
        far &= time >= bound(options.since, "since", time)
    if options.until:
        far &= time <= bound(options.until, "until", time)
    at = np.flatnonzero(far)
    return (
        {
            "at": at,
            "rows": len(at),
            "example": str(time[at[0]].astype("datetime64[D]")),
            "since": since,
            "until": until,
        }
        if len(at)
        else None
    )


def places(found: Array, rows: RowArrays, parts: list[Part]) -> list[int | str]:
    ends = [part.end for part in parts]
    return [
        int(rows.line[at])
        if len(parts) == 1
        else f"{rows.line[at]} of {parts[np.searchsorted(ends, at, 'right')].name}"
        for at in found[:EXAMPLES]
    ]


def lines_of(entry: dict[str, Any]) -> str:
    more = "…" if entry["rows"] > EXAMPLES else ""
    return f"line{'' if entry['rows'] == 1 else 's'} {', '.join(map(str, entry['lines']))}{more}"
