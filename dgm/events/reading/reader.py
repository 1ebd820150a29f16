"""Sheets in, events out, with an account of every row."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from dgm.arrays import Array, Bools
from dgm.errors import InputError
from dgm.events.reading import gathering, labels, times
from dgm.events.reading.columns import Columns, find_columns
from dgm.events.reading.gathering import Gathered, Gatherer
from dgm.events.reading.layouts import Layout
from dgm.events.reading.options import NeedsOptionError, Options
from dgm.events.reading.sheets import Sheet, reading
from dgm.events.table import Origin, Rows
from dgm.timeline import bound

DATE_FORMATS = ("day-first", "month-first", "number", *times.NUMBER_FORMATS)
_EXAMPLES = 5


class _Part(NamedTuple):
    name: str
    facts: dict[str, str]
    columns: Columns
    end: int  # rows gathered, this sheet's included


def read(files: Iterable[list[Sheet]], options: Options, title: str) -> Rows:
    form = options.date_format
    if form and "%" not in form and form not in DATE_FORMATS:
        raise NeedsOptionError(
            f"--date-format must be a pattern such as %d/%m/%Y, or one of {', '.join(DATE_FORMATS)}"
        )
    if options.coding not in (None, *labels.CODINGS):
        raise NeedsOptionError(f"--coding must be {' or '.join(labels.CODINGS)}")
    gatherer = Gatherer(dates_as_text="%" in (form or ""))
    parts, notes = _gather(files, options, gatherer)
    columns = parts[0].columns
    layout, rows = columns.layout, gatherer.finish()

    names = gatherer.actors.texts().to_list()
    has_name = np.array([bool(name := labels.tidy(text)) and not _is_missing(name, layout) for text in names])
    is_data = (rows.note != gathering.BLANK) & (rows.note != gathering.REMARK)
    when = _times(rows, is_data, gatherer, columns, form)
    is_data &= ~((rows.note == gathering.MAYBE_REMARK) & np.isnan(when.values))
    faults = {
        "more cells than there are columns": rows.note == gathering.TOO_WIDE,
        "no date": rows.form == gathering.NOTHING,
        "a date that could not be read": np.isnan(when.values),
        "no source": ~has_name[rows.source],
        "no target": ~has_name[rows.target],
    }
    keep = is_data.copy()
    skipped: dict[str, Any] = {}
    for reason, faulty in faults.items():
        if len(found := np.flatnonzero(faulty & keep)):
            skipped[reason] = {"rows": len(found), "lines": _places(found, rows, parts)}
            keep &= ~faulty
    del faults
    _require_events(keep, skipped, rows, gatherer, title)
    notes += [
        f"Skipped {_rows(entry['rows'])} with {why} ({_lines(entry)})." for why, entry in skipped.items()
    ]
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
    if when.is_calendar and (stray := _strays(time, options)):
        places = _places(np.flatnonzero(keep)[stray.pop("at")], rows, parts)
        facts["stray_dates"] = stray | {"lines": places}
    del rows, seconds, when

    kind_texts = gatherer.kinds.texts().to_list()
    coding = options.coding or (labels.keds_coding(kind_texts) if layout.coding == "keds" else layout.coding)
    counts = np.bincount(source, minlength=len(names)) + np.bincount(target, minlength=len(names))
    named = labels.name_actors(names, counts, coding=coding, level=columns.level, coded=layout.coded_actors)
    kinds, position = labels.name_kinds(kind_texts, coding) if len(kind_texts) > 1 else ((), [-1])
    if len(kinds) > labels.MAX_TYPES:
        notes.append(f"The type column has over {labels.MAX_TYPES:,} values, so it was not used.")
        kinds, position = (), [-1] * len(position)
    if layout.coding == "keds" and not coding:
        notes.append(
            "The codes could be WEIS or CAMEO, so they are shown as they are; --coding gives them names."
        )
    if columns.guessed:
        notes.append(
            f"There is no header: the date is column {columns.date[0] + 1}; column {columns.source + 1} "
            f"is taken as the source, and "
            f"{columns.target + 1} as the target."
        )
    if named.merged:
        example = " and ".join(map(repr, next(iter(named.merged.values()))[:3]))
        notes.append(
            f"Joined spellings that differ only in case, spaces or Unicode form, such as {example} "
            f"({len(named.merged):,} in all)."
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


def _gather(
    files: Iterable[list[Sheet]], options: Options, gatherer: Gatherer
) -> tuple[list[_Part], list[str]]:
    parts: list[_Part] = []
    notes, empty = [], []
    for sheets in files:
        refusals = []
        for sheet in sheets:
            if not sheet.head:
                empty.append(sheet.name)
                continue
            try:
                columns = find_columns(sheet, options)
            except InputError as refusal:
                refusals.append(refusal)
                notes.append(f"Left out {sheet.name}, which holds no table of events.")
                continue
            first = parts[0].columns if parts else columns
            if (first.layout.name, first.directed) != (columns.layout.name, columns.directed):
                raise InputError(
                    f"{parts[0].name} and {sheet.name} have different layouts, so they are not one series"
                )
            with reading(sheet.name):
                gatherer.add(sheet, columns)
            parts.append(_Part(sheet.name, sheet.facts, columns, gatherer.rows))
        # A workbook may have notes beside its data, but every file must hold some.
        if refusals and not any(
            part.name == sheet.name for part in parts[-len(sheets) :] for sheet in sheets
        ):
            raise refusals[0]
    if not gatherer.rows:
        raise InputError(
            f"{parts[0].name} has no rows below its header"
            if parts
            else f"{(empty or ['the file'])[0]} is empty"
        )
    return parts, notes + [f"Left out {name}, which is empty." for name in empty[:_EXAMPLES]]


def _times(
    rows: Gathered, is_data: Bools, gatherer: Gatherer, columns: Columns, form: str | None
) -> times.Times:
    """Fills in `rows.time`, which holds an instant, a number or a text's number by turns."""
    values, readings = rows.time, []
    instants, numbers, texts = (
        is_data & (rows.form == code) for code in (gathering.INSTANT, gathering.NUMBER, gathering.TEXT)
    )
    dated = int(instants.sum())
    if texts.any():
        which, spellings = values[texts].astype(np.intp), gatherer.dates.texts()
        used = np.flatnonzero(np.bincount(which))
        parsed, lookup = times.from_texts(spellings[used], form), np.empty(len(spellings))
        lookup[used] = parsed.values
        values[texts] = lookup[which]
        dated += int(np.isfinite(values[texts]).sum())
        readings += [parsed.reading] * bool(np.isfinite(parsed.values).any())
    values[~(instants | numbers | texts)] = np.nan
    if numbers.any():
        number_form = form if form == "number" or form in times.NUMBER_FORMATS else None
        name = columns.name(columns.date[0])
        parsed = times.from_numbers(values[numbers], number_form, name, columns.layout.date_format)
        if not parsed.is_calendar and numbers.sum() > dated:
            values[~numbers] = np.nan
            return parsed._replace(values=values)
        values[numbers] = parsed.values if parsed.is_calendar else np.nan
        readings += [parsed.reading] * parsed.is_calendar
    return times.Times(times.plausible(values), " and ".join(readings) or "dates")


def _require_events(
    keep: Bools, skipped: dict[str, Any], rows: Gathered, gatherer: Gatherer, title: str
) -> None:
    unreadable = skipped.get("a date that could not be read")
    if unreadable and unreadable["rows"] > keep.sum():
        example = next((f" such as {text[:40]!r}" for text in gatherer.dates.texts()[1:2]), "")
        raise NeedsOptionError(
            f"{title}: most dates could not be read{example} ({_lines(unreadable)}); give "
            f"--date-format, or another --date column"
        )
    if not keep.any():
        why = "; ".join(f"{_rows(entry['rows'])} with {reason}" for reason, entry in skipped.items())
        raise NeedsOptionError(
            f"{title} has no row with a date, a source and a target" + f": {why}" * bool(why)
        )


def _strays(time: Array, options: Options) -> dict[str, Any] | None:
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


def _places(found: Array, rows: Gathered, parts: list[_Part]) -> list[int | str]:
    ends = [part.end for part in parts]
    return [
        int(rows.line[at])
        if len(parts) == 1
        else f"{rows.line[at]} of {parts[np.searchsorted(ends, at, 'right')].name}"
        for at in found[:_EXAMPLES]
    ]


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"


def _lines(entry: dict[str, Any]) -> str:
    more = "…" * (entry["rows"] > _EXAMPLES)
    return f"line{'s' * (entry['rows'] != 1)} {', '.join(map(str, entry['lines']))}{more}"


def _column_names(columns: Columns) -> dict[str, str | None]:
    return {
        "date": " + ".join(map(columns.name, columns.date)),
        "source": columns.name(columns.source),
        "target": columns.name(columns.target),
        "type": None if columns.type is None else columns.name(columns.type),
    }
