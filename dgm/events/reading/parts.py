"""Which sheets make up the series."""

from collections.abc import Iterable
from typing import NamedTuple

from dgm.errors import InputError, Note
from dgm.events.reading.columns import Columns, find_columns
from dgm.events.reading.options import Options
from dgm.events.reading.row_arrays import Collector
from dgm.events.reading.sheets import Sheet, reading

EXAMPLES = 5


class Part(NamedTuple):
    name: str
    facts: dict[str, str]
    columns: Columns
    end: int  # rows gathered, this sheet's included


def collect(
    files: Iterable[list[Sheet]], options: Options, collector: Collector
) -> tuple[list[Part], list[Note]]:
    parts: list[Part] = []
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
                notes.append(Note(f"Left out {sheet.name}, which holds no table of events"))
                continue
            first = parts[0].columns if parts else columns
            if (first.layout.name, first.directed) != (columns.layout.name, columns.directed):
                raise InputError(
                    f"{parts[0].name} and {sheet.name} have different layouts, so they are not one series"
                )
            with reading(sheet.name):
                collector.add(sheet, columns)
            parts.append(Part(sheet.name, sheet.facts, columns, collector.rows))
        # A workbook may have notes beside its data, but every file must hold some.
        if refusals and not any(
            part.name == sheet.name for part in parts[-len(sheets) :] for sheet in sheets
        ):
            raise refusals[0]
    if not collector.rows:
        raise InputError(
            f"{parts[0].name} has no rows below its header"
            if parts
            else f"{(empty or ['the file'])[0]} is empty"
        )
    return parts, notes + [Note(f"Left out {name}, which is empty") for name in empty[:EXAMPLES]]
