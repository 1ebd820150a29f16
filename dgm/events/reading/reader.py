"""Sheets in, events out, with an account of every row."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dgm.errors import Note, Remedy
from dgm.events.reading import labels, row_arrays, times
from dgm.events.reading.columns import Columns
from dgm.events.reading.layouts import Layout
from dgm.events.reading.options import NeedsOptionError, Options
from dgm.events.reading.parts import collect
from dgm.events.reading.row_arrays import Collector
from dgm.events.reading.row_times import row_times
from dgm.events.reading.sheets import Sheet
from dgm.events.reading.skipped import places, require_events, skip, skipped_notes, strays
from dgm.events.table import Origin, Rows

DATE_FORMATS = ("day-first", "month-first", "number", *times.NUMBER_FORMATS)


def read(files: Iterable[list[Sheet]], options: Options, title: str) -> Rows:
    form = options.date_format
    if form and "%" not in form and form not in DATE_FORMATS:
        raise NeedsOptionError(
            f"{form!r} is no date format",
            Remedy(
                ("date_format",), "set {} to a pattern such as %d/%m/%Y, or one of " + ", ".join(DATE_FORMATS)
            ),
        )
    if options.coding not in (None, *labels.CODINGS):
        raise NeedsOptionError(
            f"{options.coding!r} is no coding",
            Remedy(("coding",), "set {} to " + " or ".join(labels.CODINGS)),
        )
    collector = Collector(dates_as_text="%" in (form or ""))
    parts, notes = collect(files, options, collector)
    columns = parts[0].columns
    layout, rows = columns.layout, collector.finish()

    names = collector.actors.texts().to_list()
    has_name = np.array([bool(name := labels.tidy(text)) and not _is_missing(name, layout) for text in names])
    is_data = (rows.note != row_arrays.BLANK) & (rows.note != row_arrays.REMARK)
    when = row_times(rows, is_data, collector, columns, form)
    is_data &= ~((rows.note == row_arrays.MAYBE_REMARK) & np.isnan(when.values))
    faults = {
        "more cells than there are columns": rows.note == row_arrays.TOO_WIDE,
        "no date": rows.form == row_arrays.NOTHING,
        "a date that could not be read": np.isnan(when.values),
        "no source": ~has_name[rows.source],
        "no target": ~has_name[rows.target],
    }
    keep = is_data.copy()
    skipped = skip(faults, keep, rows, parts)
    del faults
    require_events(keep, skipped, rows, collector, title)
    notes += skipped_notes(skipped)
    facts: dict[str, Any] = {"files": [part.name for part in parts], **parts[0].facts, "layout": layout.name}
    facts |= {"columns": _column_names(columns), "date_format": when.reading, "skipped_rows": skipped}
    facts["blank_or_comment_rows"] = int(len(keep) - is_data.sum())

    chosen = slice(None) if keep.all() else keep  # a slice copies nothing
    seconds, source, target, kind = (
        when.values[chosen],
        rows.source[chosen],
        rows.target[chosen],
        rows.kind[chosen],
    )
    time = seconds.astype(np.int64).view("datetime64[s]") if when.is_calendar else seconds
    if when.is_calendar and (stray := strays(time, options)):
        lines = places(np.flatnonzero(keep)[stray.pop("at")], rows, parts)
        facts["stray_dates"] = stray | {"lines": lines}
    del rows, seconds, when

    kind_texts = collector.kinds.texts().to_list()
    coding = options.coding or (labels.keds_coding(kind_texts) if layout.coding == "keds" else layout.coding)
    counts = np.bincount(source, minlength=len(names)) + np.bincount(target, minlength=len(names))
    named = labels.name_actors(names, counts, coding=coding, level=columns.level, coded=layout.coded_actors)
    kinds, position = labels.name_kinds(kind_texts, coding) if len(kind_texts) > 1 else ((), [-1])
    if len(kinds) > labels.MAX_TYPES:
        notes.append(
            Note(
                f"The type column has over {labels.MAX_TYPES:,} values, so it was not used",
                Remedy(("type_column",), "choose another with {}"),
            )
        )
        kinds, position = (), [-1] * len(position)
    if layout.coding == "keds" and not coding:
        notes.append(
            Note(
                "The codes could be WEIS or CAMEO, so they are shown as they are",
                Remedy(("coding",), "{} gives them names"),
            )
        )
    if columns.guessed:
        notes.append(
            Note(
                f"There is no header: the date is column {columns.date[0] + 1}; column {columns.source + 1} "
                f"is taken as the source, and "
                f"{columns.target + 1} as the target",
                Remedy(("source", "target"), "choose others with {}"),
            )
        )
    if named.merged:
        example = " and ".join(map(repr, next(iter(named.merged.values()))[:3]))
        notes.append(
            Note(
                f"Joined spellings that differ only in case, spaces or Unicode form, such as {example} "
                f"({len(named.merged):,} in all)"
            )
        )
    facts |= {"coding": coding, "merged_names": dict(list(named.merged.items())[:100])}
    origin = Origin(
        title=title,
        credit=title if layout.name == "plain table" else f"{title} ({layout.name})",
        level=columns.level,
        levels=tuple(layout.levels),
        directed=columns.directed,
        skipped=sum(entry["rows"] for entry in skipped.values()),
        reading=facts,
        notes=tuple(notes),
    )
    return Rows(time, source, target, np.array(position, dtype=np.int16)[kind], named.actors, kinds, origin)


def _is_missing(name: str, layout: Layout) -> bool:
    """POLECAT writes several missing actors as "None; None"."""
    return bool(layout.missing) and all(part.strip() in layout.missing for part in name.split(";"))


def _column_names(columns: Columns) -> dict[str, str | None]:
    return {
        "date": " + ".join(map(columns.name, columns.date)),
        "source": columns.name(columns.source),
        "target": columns.name(columns.target),
        "type": None if columns.type is None else columns.name(columns.type),
    }
