"""The sheets of Excel and OpenDocument workbooks."""

import io
import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl

from dgm.errors import InputError
from dgm.events.reading.containers import File
from dgm.events.reading.far_cells import drawn_together
from dgm.events.reading.sheets import Sheet, of_frame

_OLD_EXCEL = bytes.fromhex("d0cf11e0")
_DAYS_TO_YEAR_9999 = 2_950_000


def sheets_of(file: File) -> Iterator[Sheet]:
    import fastexcel
    import xlrd

    content = file.path.read_bytes()
    try:
        found = list(_old_sheets(content) if content.startswith(_OLD_EXCEL) else _sheets(content, file.name))
    except (
        fastexcel.FastExcelError,
        xlrd.XLRDError,
        xlrd.compdoc.CompDocError,
        struct.error,
        IndexError,
        AssertionError,
    ) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{file.name} cannot be read as a spreadsheet: {cause}") from None
    for title, cells in found:
        name = f"{file.name}, sheet {title}" if len(found) > 1 else file.name
        yield of_frame(name, cells.lazy(), {"format": "spreadsheet"}, named=False)


def _sheets(content: bytes, name: str) -> Iterator[tuple[str, pl.DataFrame]]:
    import fastexcel

    book = fastexcel.read_excel(drawn_together(content, name))
    for title in book.sheet_names:
        yield title, pl.DataFrame(book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string"))


def _old_sheets(content: bytes) -> Iterator[tuple[str, pl.DataFrame]]:
    """Unlike fastexcel, xlrd spends no memory on empty cells."""
    import xlrd

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < _DAYS_TO_YEAR_9999:
            return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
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
        yield sheet.name, pl.DataFrame({str(at): filled.get(at, empty) for at in used})
