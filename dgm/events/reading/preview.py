"""The first rows of an upload, for choosing its columns."""

from contextlib import closing, suppress
from typing import NamedTuple

from dgm.errors import InputError
from dgm.events.reading.columns import find_columns
from dgm.events.reading.containers import File
from dgm.events.reading.headers import body_of, find_header
from dgm.events.reading.options import Options
from dgm.events.reading.sources import open_sheets

_ROWS = 5
_MOST_COLUMNS = 200


class Preview(NamedTuple):
    names: list[str]
    rows: list[list[str]]
    roles: dict[str, tuple[int, ...]]  # by option; empty while the columns are unclear


def preview(files: list[File], options: Options) -> Preview:
    with closing(open_sheets(files, options.encoding)) as opened:
        sheets = next(
            ([sheet for sheet in found if sheet.head] for found in opened if any(s.head for s in found)), []
        )
    if not sheets:
        raise InputError("the files are empty")
    sheet, roles = max(sheets, key=lambda sheet: len(sheet.head)), {}
    with suppress(InputError):
        found = find_columns(sheet, options)
        roles = {"date": found.date, "source": (found.source,), "target": (found.target,)}
        roles |= {} if found.type is None else {"type_column": (found.type,)}
    header = find_header(sheet, options)
    rows = [row.cells for row in body_of(sheet, header)[:_ROWS]]
    width = min(max(map(len, [*rows, header.cells if header else []])), _MOST_COLUMNS)

    def padded(cells: list[str]) -> list[str]:
        return [cell[:60] for cell in [*cells, *[""] * width][:width]]

    return Preview(padded(header.cells if header else []), [padded(row) for row in rows], roles)
