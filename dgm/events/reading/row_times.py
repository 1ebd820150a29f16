"""The time of every row, whichever way its cell was written."""

import numpy as np

from dgm.arrays import Bools
from dgm.events.reading import row_arrays, times
from dgm.events.reading.columns import Columns
from dgm.events.reading.row_arrays import Collector, RowArrays


def row_times(
    rows: RowArrays, is_data: Bools, collector: Collector, columns: Columns, form: str | None
) -> times.Times:
    """Fills in `rows.time`, which holds an instant, a number or a text's number by turns."""
    values, readings = rows.time, []
    instants, numbers, texts = (
        is_data & (rows.form == code) for code in (row_arrays.INSTANT, row_arrays.NUMBER, row_arrays.TEXT)
    )
    dated = int(instants.sum())
    if texts.any():
        which, spellings = values[texts].astype(np.intp), collector.dates.texts()
        used = np.flatnonzero(np.bincount(which))
        parsed, lookup = times.from_texts(spellings[used], form), np.empty(len(spellings))
        lookup[used] = parsed.values
        values[texts] = lookup[which]
        dated += int(np.isfinite(values[texts]).sum())
        if np.isfinite(parsed.values).any():
            readings.append(parsed.reading)
    values[~(instants | numbers | texts)] = np.nan
    if numbers.any():
        number_form = form if form == "number" or form in times.NUMBER_FORMATS else None
        name = columns.name(columns.date[0])
        parsed = times.from_numbers(values[numbers], number_form, name, columns.layout.date_format)
        if not parsed.is_calendar and numbers.sum() > dated:
            values[~numbers] = np.nan
            return parsed._replace(values=values)
        values[numbers] = parsed.values if parsed.is_calendar else np.nan
        if parsed.is_calendar:
            readings.append(parsed.reading)
    return times.Times(times.plausible(values), " and ".join(readings) or "dates")
