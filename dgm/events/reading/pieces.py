"""The step of reading that concerns one file alone, so that its result can be kept as others come and go.

Whatever rests on several files (repeats, the order of day and month, which names are one actor) is left to
`reader.read`, which takes pieces as it takes open files.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import polars as pl

from dgm.errors import InputError
from dgm.events.reading.columns import find_columns
from dgm.events.reading.containers import File, Unpacker
from dgm.events.reading.headers import find_table
from dgm.events.reading.kept import Kept
from dgm.events.reading.options import Options, Rule
from dgm.events.reading.parts import examine, in_question, proof_of_dates
from dgm.events.reading.row_arrays import Collector
from dgm.events.reading.sheets import Sheet, reading
from dgm.events.reading.sources import Opened, open_file
from dgm.events.reading.text import DELIMITERS
from dgm.parameters import parameters_of
from dgm.settings import Selection

Piece = list[Opened]  # a file, or the members of an archive; it no longer needs the disk
_TAIL_BYTES = 65_536
_LINES_COMPARED = 20
_FEWEST_LINES = 3


def for_pieces(options: Options) -> Options:
    """Without those that only choose among the events, and so leave a piece as it is."""
    usual = {name: getattr(Selection, name) for name in parameters_of(Selection) if name != "level"}
    return replace(options, **usual)


class PieceReader:
    """Unpacks into `folder`, and never more than the limit in all."""

    def __init__(self, folder: Path) -> None:
        self._unpacker = Unpacker(folder)

    def read(self, file: File, options: Options, *, alone: bool) -> Piece:
        """A file that is not `alone` may be a mere document, and lends its name to its members."""
        return [_kept(opened, options) for opened in open_file(file, options, self._unpacker, alone=alone)]


def _kept(opened: Opened, options: Options) -> Opened:
    sheets, kept = [], {}
    for sheet in opened.sheets:
        if sheet.head and _may_be_read(sheet, opened, options) and (own := _keep(sheet, options)):
            sheets.append(own.table.sheet)
            kept[own.table.sheet] = own
        else:  # the reader will see from its head why it is passed over
            sheets.append(replace(sheet, read=_not_open))
    return opened._replace(sheets=sheets, kept=kept)


def _keep(sheet: Sheet, options: Options) -> Kept | None:
    table = find_table(sheet, options)
    try:
        columns = find_columns(table, options)
    except InputError:
        return None
    with reading(sheet.name):
        (collector := Collector(options)).add(table, columns)
    proof = proof_of_dates(table, columns)
    # First rows take longer to load than thousands of numbered ones. Only a doubtful table needs them again.
    needed = slice(1 if proof in ("dates", "numbers") else None)
    closed = replace(sheet, read=_not_open, head=sheet.head[needed])
    slim = replace(table, sheet=closed, body=table.body[needed])
    return Kept(slim, columns, collector.numbered_rows(), table.likely_rows, proof, table.cells_hash)


def _may_be_read(sheet: Sheet, opened: Opened, options: Options) -> bool:
    if not options.sheet:
        return not (sheet.hidden and options.follows(Rule.HIDDEN))
    return any(name in (sheet.title, opened.name) or name.startswith(sheet.name) for name in options.sheet)


def _not_open(columns: Sequence[int], first_line: int) -> Iterator[pl.LazyFrame]:
    raise AssertionError("every sheet that may be read has its rows kept")


def check_piece(piece: Piece, options: Options) -> None:
    """Raises what would stop any series that has this file in it."""
    for parts in () if options.sheet else examine(piece, options):
        if (unclear := in_question(parts)) and unclear.refusal:
            raise unclear.refusal


def is_cut_off(file: File, piece: Piece) -> bool:
    """Whether it is a text table whose last line has no end, and lacks what all those before it have."""
    sheets = [sheet for opened in piece if opened.name == file.name for sheet in opened.kept]
    separator = sheets[0].facts.get("separator") if sheets else None
    marks = [mark.encode() for mark, name in DELIMITERS.items() if name == separator]
    if not marks:
        return False
    with file.path.open("rb") as content:
        content.seek(max(content.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        *lines, last = content.read().split(b"\n")
    before = [line.rstrip(b"\r").split(marks[0]) for line in lines[1:][-_LINES_COMPARED:]]
    if len(before) < _FEWEST_LINES or not last.strip(b"\0\r\x1a \t") or last.startswith((b"#", b"%")):
        return False
    cells = last.split(marks[0])
    if len(cells) < min(map(len, before)):
        return True
    # A last cell of a fixed length is a date, if it has room for one.
    lengths = [len(row[-1]) for row in before]
    is_fixed = all(one == other for one, other in pairwise(lengths)) and before[0][-1][:2].isdigit()
    return is_fixed and lengths[0] >= len("20240131") and len(cells[-1]) < lengths[0]
