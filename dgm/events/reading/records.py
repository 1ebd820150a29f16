"""From lines of text to rows of cells. A quote that is never properly closed swallows no rows."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from dgm.events.reading.options import MAX_LINE
from dgm.events.reading.sheets import Row, batches

_LONGEST_RECORD = 500  # lines that one quoted cell may span
_INSIDE = '(?:[^"]|"")*'  # what stands between a cell's quotes


class Records:
    """`start` holds the file's first lines."""

    def __init__(self, path: Path, delimiter: str, start: list[str]) -> None:
        self._path, self._delimiter = path, delimiter
        self._mark = r"[ \t]+" if delimiter == " " else f"\\x{ord(delimiter):02x}"
        self._not_mark = r" \t" if delimiter == " " else self._mark
        cell = f' *(?:"{_INSIDE}"|[^" {self._not_mark}][^{self._not_mark}]*)?'
        self._opens = f'^(?:(?:{cell}){self._mark})* *"{_INSIDE}$'
        self._stays_open = f'^{_INSIDE}(?:"{self._mark}(?:(?:{cell}){self._mark})* *"{_INSIDE})?$'
        self._closes = f'^{_INSIDE}"(?:{self._mark}(?:{cell}))*$'
        self._width = self._usual_width(start)

    def head(self, rows: int) -> list[Row]:
        """The first rows that are not empty."""
        found: list[Row] = []
        with closing(self._records(1, batch_rows=rows + _LONGEST_RECORD)) as records:
            for batch in records:
                cells = self._cells().list.eval(self._unquoted(pl.element()).str.strip_chars())
                found += [Row(*row) for row in batch.select("line", cells).iter_rows() if any(row[1])]
                if len(found) >= rows:
                    break
        return found[:rows]

    def read(self, columns: Sequence[int], first_line: int) -> Iterator[pl.DataFrame]:
        if self._is_regular(first_line):
            frame = pl.scan_csv(
                self._path,
                has_header=False,
                separator=self._delimiter,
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
            yield from batches(frame.select("line", *(f"c{at}" for at in columns)))
            return
        chosen = {f"c{at}": self._unquoted(pl.col("text").list.get(at, null_on_oob=True)) for at in columns}
        for batch in self._records(first_line):
            split = batch.lazy().with_columns(self._cells())
            yield split.select("line", **chosen).collect(engine="streaming")

    def _lines(self, first_line: int) -> pl.LazyFrame:
        lines = pl.scan_lines(self._path, name="text", row_index_name="line", row_index_offset=1, glob=False)
        return lines.slice(first_line - 1)

    def _is_regular(self, first_line: int) -> bool:
        """Whether each line is one row with well-formed quotes, as Polars' own reader needs."""
        with self._path.open("rb") as content:
            signs = (b'"', b"  ", b"\t", b"\n ") if self._delimiter == " " else (b'"',)
            blocks = iter(lambda: content.read(MAX_LINE) + content.readline(), b"")
            if not any(sign in block or block[:1] == b" " for block in blocks for sign in signs):
                return True
        mark = f"\\x{ord(self._delimiter):02x}"
        bare = r'[^"\s]+' if self._delimiter == " " else f'[^"{mark}]*'
        cell = f'(?:"{_INSIDE}"|{bare})'
        regular = pl.col("text").str.contains(f"^(?:{cell}(?:{mark}{cell})*)?$").all()
        return bool(self._lines(first_line).select(regular).collect(engine="streaming").item())

    def _cells(self) -> pl.Expr:
        """Each record as a list of cells, which still have their quotes and the separator after them."""
        text = pl.col("text").str.strip_chars() if self._delimiter == " " else pl.col("text")
        cell = f' *"{_INSIDE}" *{self._mark}|[^{self._not_mark}]*{self._mark}'
        return (text + self._delimiter).str.extract_all(cell)

    def _unquoted(self, cell: pl.Expr) -> pl.Expr:
        cell = cell.str.head(-1).str.strip_chars(" \t" if self._delimiter == " " else " ")
        inside = cell.str.slice(1).str.head(-1).str.replace_all('""', '"', literal=True)
        return pl.when(cell.str.contains(f'^"{_INSIDE}"$')).then(inside).otherwise(cell)

    def _usual_width(self, start: list[str]) -> int:
        """That of the last whole row before the first open quote."""
        lines = pl.DataFrame({"text": start}, {"text": pl.String})
        before = lines.filter(pl.col("text").str.contains(self._opens).cum_sum() == 0)
        widths = before.select(self._cells().list.len()).to_series()
        return int(next(iter(widths.filter(widths >= 3).tail(1)), 3))

    def _records(self, first_line: int, batch_rows: int = 100_000) -> Generator[pl.DataFrame, None, None]:
        """Frames of `line` and `text`, in which the lines of a quoted cell are joined."""
        held = pl.DataFrame(schema=self._lines(1).collect_schema())
        for batch in self._lines(first_line).collect_batches(chunk_size=batch_rows, lazy=True):
            lines = pl.concat([held, batch], rechunk=True)
            done, held = self._joined(lines, max(len(lines) - _LONGEST_RECORD, 0))
            if len(done):
                yield done
        if len(held):
            yield self._joined(held, len(held))[0]

    def _joined(self, lines: pl.DataFrame, end: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The records that begin before row `end`, and the lines left over."""
        begins_record = np.ones(len(lines), dtype=bool)
        after = 0
        for first, last in self._spans(lines["text"]):
            if after <= first < end:
                after = last + 1
                begins_record[first + 1 : after] = False
        end = max(end, after)
        done = lines[:end]
        if after:
            record = pl.Series("record", begins_record[:end].cumsum())
            done = done.group_by(record, maintain_order=True).agg(
                pl.col("line").first(), pl.col("text").str.join("\n")
            )
        return done.select("line", "text"), lines[end:]

    def _spans(self, lines: pl.Series) -> Iterator[tuple[int, int]]:
        """Where a quote opens and, on a later line, properly closes, unless all between are whole rows."""
        firsts = lines.str.contains(self._opens).arg_true().to_numpy()
        if not len(firsts):
            return iter(())
        stops = np.append((~lines.str.contains(self._stays_open)).arg_true().to_numpy(), len(lines))
        lasts = stops[np.searchsorted(stops, firsts, "right")]
        closes = np.append(lines.str.contains(self._closes).to_numpy(), False)
        is_short = (lines.str.count_matches(self._mark) < self._width - 1) & (lines.str.strip_chars() != "")
        short_before = np.concatenate([[0], is_short.to_numpy().cumsum(), [0]])
        is_record = closes[lasts] & (lasts - firsts <= _LONGEST_RECORD)
        is_record &= short_before[lasts + 1] > short_before[firsts]
        return zip(firsts[is_record].tolist(), lasts[is_record].tolist(), strict=True)
