"""Text files: their encoding, their dialect, and their rows."""

import codecs
import csv
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import numpy as np
import polars as pl

from dgm.errors import InputError, LimitError
from dgm.events.reading.containers import File
from dgm.events.reading.options import MAX_LINE, NeedsOptionError
from dgm.events.reading.sheets import BATCH_ROWS, HEAD_ROWS, Row, Sheet, batches, check_rows

_DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar", " ": "space"}
_SAMPLE_BYTES = 100_000
_LONGEST_RECORD = 500  # lines that one quoted cell may span


def comment_pattern(separator: str | None) -> str:
    """A row that begins with "#topic" may be about an actor of that name; in an edge list, "#12" is not."""
    after = r"[\s#\d]" if separator == "space" else r"[\s#]"
    return rf"^\s*(?:[#%](?:{after}|$)|```|sep=.?$)"


def as_utf8(file: File, encoding: str | None, folder: Path) -> tuple[File, str]:
    """The file as UTF-8 with plain line ends, copied into `folder` only if it is not so already."""
    sample, lines, lone_returns = b"", 0, False
    with file.path.open("rb") as content:
        while block := content.read(MAX_LINE) + content.readline(MAX_LINE):
            ends = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if not ends and len(block) > MAX_LINE and b"\r" not in block and file.suffix != ".json":
                raise LimitError(
                    f"{file.name} has a line of over {MAX_LINE // 1024**2} MB, so it is not a table"
                )
            check_rows(lines := lines + ends, file.name)
            lone_returns |= b"\r" in block and block.count(b"\r") != block.count(b"\r\n")
            # The first accent may come very late, so the detector gets the first lines that have any.
            if b"\0" in block[:4096] and not sample:
                sample = block[:_SAMPLE_BYTES]
            elif len(sample) < _SAMPLE_BYTES and not block.isascii():
                sample += b"".join(
                    islice((line for line in block.splitlines(True) if not line.isascii()), 2000)
                )
    if not encoding:
        encoding = chardet.detect(sample, prefer_superset=True)["encoding"]
    if not encoding:
        raise InputError(
            f"{file.name} is not text; spreadsheets, Parquet and archives go by their file ending"
        )
    try:
        encoding = codecs.lookup(encoding).name
        if encoding == "utf-8" and not lone_returns and not sample:
            return file, encoding
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        with (
            file.path.open(encoding=codec, errors="replace") as text,
            (folder / "text").open("w", encoding="utf-8", newline="") as copy,
        ):
            shutil.copyfileobj(text, copy)
    except (LookupError, UnicodeError):
        raise NeedsOptionError(f"{file.name} cannot be read with --encoding {encoding}") from None
    return File(file.name, folder / "text"), encoding


def delimited(file: File, encoding: str) -> Sheet:
    with file.path.open(encoding="utf-8") as lines:
        start = [line.rstrip("\n") for line in islice(lines, 5 * HEAD_ROWS) if line.strip()]
    is_remark = re.compile(r"\s*(?:[#%]|```|sep=.?$)").match
    delimiter = _delimiter([line for line in start if not is_remark(line)][:60] or start[:60])
    is_comment = re.compile(comment_pattern(_DELIMITERS[delimiter])).match
    text = _Text(file.path, delimiter)
    rows = (row for row in text.rows(1) if any(map(str.strip, row.cells)))
    head = [Row(row.line, [cell.strip() for cell in row.cells]) for row in islice(rows, 5 * HEAD_ROWS)]
    text = replace(text, width=max((len(row.cells) for row in head[:3]), default=3))
    facts = {"format": "text", "separator": _DELIMITERS[delimiter], "encoding": encoding}
    comments = [row for row in head if is_remark(row.cells[0])]
    return Sheet(
        file.name,
        [row for row in head if not is_comment(row.cells[0] or "x")][:HEAD_ROWS],
        text.read,
        facts,
        comments=comments,
    )


def _delimiter(lines: list[str]) -> str:
    bare = [re.sub(r'"[^"]*"', "x", line) for line in lines]
    common = [mark for mark in "\t,;|" if sum(mark in line for line in bare) > len(lines) / 4]
    if not common or all(re.fullmatch(r"[\d\s.+-]*", line) and " " in line.strip() for line in lines):
        return " "
    is_even = any(len({line.count(mark) for line in bare}) == 1 for mark in common)
    words = {len(line.split()) for line in bare[-max(len(bare) - 1, 2) :]}
    if not is_even and len(words) == 1 and min(words) >= 3:
        common.append(" ")
    if len(common) == 1:
        return common[0]
    from clevercsv import Detector  # slow to import, and only needed where there is a choice

    dialect = Detector().detect("\n".join(line[:3000].replace("\0", "") for line in lines), delimiters=common)
    return str(dialect.delimiter) if dialect and dialect.delimiter in common else common[0]


@dataclass(frozen=True)
class _Text:
    path: Path
    delimiter: str
    width: int = 3  # of a whole row, until one has been seen

    def read(self, columns: Sequence[int], first_line: int) -> Iterator[pl.DataFrame]:
        schema = {f"c{at}": pl.String for at in columns}
        if self._is_regular(first_line):
            frame = pl.scan_csv(
                self.path,
                has_header=False,
                separator=self.delimiter,
                skip_lines=first_line - 1,
                schema={f"c{at}": pl.String for at in range(max(columns) + 1)},
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
                row_index_name="line",
                row_index_offset=first_line,
                raise_if_empty=False,
                glob=False,
            )
            yield from batches(frame.select("line", *schema))
            return
        rows = (
            (line, *(cells[at] if at < len(cells) else None for at in columns))
            for line, cells in self.rows(first_line)
        )
        while batch := list(islice(rows, BATCH_ROWS)):
            yield pl.DataFrame(batch, {"line": pl.UInt32, **schema}, orient="row")

    def _is_regular(self, first_line: int) -> bool:
        """Whether each line is one row with well-formed quotes, which Polars reads many times faster."""
        with self.path.open("rb") as content:
            signs = (b'"', b"  ", b"\t", b"\n ") if self.delimiter == " " else (b'"',)
            blocks = iter(lambda: content.read(MAX_LINE) + content.readline(), b"")
            if not any(sign in block or block[:1] == b" " for block in blocks for sign in signs):
                return True
        mark = f"\\x{ord(self.delimiter):02x}"
        bare = r'[^"\s]+' if self.delimiter == " " else f'[^"{mark}]*'
        cell = f'(?:"(?:[^"]|"")*"|{bare})'
        lines = pl.scan_lines(self.path, name="text", glob=False).slice(first_line - 1)
        regular = pl.col("text").str.contains(f"^(?:{cell}(?:{mark}{cell})*)?$").all()
        return bool(lines.select(regular).collect(engine="streaming").item())

    def rows(self, first_line: int) -> Iterator[Row]:
        """A quote that is never properly closed is part of a name, and swallows no rows."""
        with self.path.open(encoding="utf-8") as file:
            lines = islice(enumerate(file, 1), first_line - 1, None)
            ahead: list[tuple[int, str]] = []
            width = self.width
            while entry := (ahead.pop(0) if ahead else next(lines, None)):
                number, line = entry
                cells = self._cells([line])
                if cells is None:
                    ahead += islice(lines, _LONGEST_RECORD - len(ahead))
                    cells = self._spanning(line, ahead, width) or self._unquoted(line)
                width = len(cells) if len(cells) >= 3 else width
                yield Row(number, cells or [""])

    def _cells(self, lines: list[str]) -> list[str] | None:
        if self.delimiter == " ":
            lines = [line.replace("\t", " ").strip() for line in lines]
        try:
            return next(self._reader(lines), [])
        except csv.Error:
            return None

    def _spanning(self, line: str, ahead: list[tuple[int, str]], width: int) -> list[str] | None:
        """A row with line breaks inside a quoted cell, unless those lines are whole rows of their own."""
        reader = self._reader([line, *(text for _, text in ahead)])
        try:
            cells = next(reader)
        except csv.Error:
            return None
        spanned = [line, *(text for _, text in ahead[: reader.line_num - 1])]
        if all(text.count(self.delimiter) >= width - 1 for text in spanned if text.strip()):
            return None
        del ahead[: reader.line_num - 1]
        return list(cells)

    def _unquoted(self, line: str) -> list[str]:
        mark = re.escape(self.delimiter)
        cells = re.findall(
            f'(?:^|{mark})(?: *"((?:[^"]|"")*)" *(?={mark}|$)|([^{mark}]*))', line.rstrip("\n")
        )
        return [quoted.replace('""', '"') or bare for quoted, bare in cells]

    def _reader(self, lines: list[str]) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
