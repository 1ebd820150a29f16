"""The sheets of Excel and OpenDocument workbooks."""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from dgm.events.reading.containers import File
from dgm.events.reading.far_cells import drawn_together
from dgm.events.reading.sheets import Sheet, of_frame, parsing, sheet_name

_OLD_EXCEL = bytes.fromhex("d0cf11e0")
_DAYS_TO_YEAR_9999 = 2_950_000


class _Cells(NamedTuple):
    title: str
    frame: pl.DataFrame
    hidden: bool


def sheets_of(file: File, *, guarded: bool) -> list[Sheet]:
    """Unless `guarded`, a cell in a far corner may take all the memory."""
    content = file.path.read_bytes()
    with parsing(file, "a spreadsheet"):
        if guarded and content.startswith(_OLD_EXCEL):
            found = list(_old_sheets(content))
        else:
            found = list(_sheets(drawn_together(content, file.name) if guarded else content))
    sheets = []
    for title, frame, hidden in found:
        # A time without a date comes as one on the day before the calendar's first.
        cells = frame.lazy().select(pl.all().str.strip_prefix("1899-12-31 ")) if guarded else frame.lazy()
        sheet = of_frame(sheet_name(file, title, len(found)), cells, {"format": "spreadsheet"}, named=False)
        sheets.append(replace(sheet, title=title, hidden=hidden))
    return sheets


def _sheets(content: bytes) -> Iterator[_Cells]:
    import fastexcel

    book = fastexcel.read_excel(content)
    for title in book.sheet_names:
        sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        yield _Cells(title, pl.DataFrame(sheet), sheet.visible != "visible")


def _old_sheets(content: bytes) -> Iterator[_Cells]:
    """Unlike fastexcel, xlrd spends no memory on empty cells."""
    import xlrd

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < _DAYS_TO_YEAR_9999:
            instant = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return str(instant if cell.value >= 1 else instant.time())
        return cell.value if cell.ctype == xlrd.XL_CELL_TEXT else f"{cell.value:.15g}"

    book = xlrd.open_workbook(file_contents=content, ragged_rows=True, logfile=io.StringIO())
    for sheet in book.sheets():
        columns: dict[int, dict[int, str]] = defaultdict(dict)
        for row, cells in enumerate(sheet.get_rows()):
            for column, cell in enumerate(cells):
                if cell.ctype not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_ERROR):
                    columns[column][row] = text(cell)
        empty = pl.repeat(None, sheet.nrows, dtype=pl.String, eager=True)
        filled = {at: empty.clone().scatter(list(own), list(own.values())) for at, own in columns.items()}
        used = range(min(filled, default=0), sheet.ncols)
        frame = pl.DataFrame({str(at): filled.get(at, empty) for at in used})
        yield _Cells(sheet.name, frame, sheet.visibility != 0)
