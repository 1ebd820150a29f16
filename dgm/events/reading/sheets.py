"""Every format as the same thing: a sheet, with first rows to look at and columns to read."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import orjson
import polars as pl

from dgm.errors import InputError, LimitError
from dgm.events.reading.containers import File
from dgm.events.reading.options import MAX_ROWS

HEAD_ROWS = 200
BATCH_ROWS = 250_000
_NOT_A_NUMBER = r'(":\s*)(?:NaN|-?Infinity)(\s*[,}])'  # Python writes these, though JSON has none


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    head: list[Row]  # without empty rows or comments
    # For columns (from 0) and a first line: frames of "line", and of "c0", "c1"... for those columns.
    read: Callable[[Sequence[int], int], Iterator[pl.DataFrame]]
    facts: dict[str, str]
    named: bool = False  # the head's first row is known to hold the columns' names
    comments: list[Row] = field(default_factory=list)


def check_rows(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise LimitError(f"{name} has more rows than the limit of {MAX_ROWS:,}")


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{name} cannot be read: {str(error).splitlines()[0][:200]}") from None


def batches(frame: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    yield from frame.collect_batches(chunk_size=BATCH_ROWS, lazy=True)


def of_frame(name: str, frame: pl.LazyFrame, facts: dict[str, str], *, named: bool = True) -> Sheet:
    schema = frame.collect_schema()
    names = schema.names()

    def read(columns: Sequence[int], first_line: int) -> Iterator[pl.DataFrame]:
        if nested := [names[at] for at in columns if schema[names[at]].is_nested()]:
            raise InputError(f"{name}: the column {nested[0]!r} holds lists or records, not single values")
        chosen = frame.select(pl.nth(at).alias(f"c{at}") for at in columns).with_row_index("line", 1)
        return batches(chosen.slice(max(first_line - 1, 0)))

    rows = [
        Row(line, _texts(cells)) for line, cells in enumerate(frame.head(HEAD_ROWS).collect().iter_rows(), 1)
    ]
    head = [Row(0, names)] if named else []
    head += [row for row in rows if any(row.cells)]
    return Sheet(name, head, read, facts, named)


def _texts(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in cells]


def parquet(file: File) -> Sheet:
    frame = pl.scan_parquet(file.path, glob=False)
    check_rows(frame.select(pl.len()).collect().item(), file.name)
    return of_frame(file.name, frame, {"format": "Parquet"})


def json_lines(file: File) -> Sheet:
    with file.path.open(encoding="utf-8") as lines:
        start = [(number, line) for number, line in islice(enumerate(lines, 1), HEAD_ROWS) if line.strip()]
    if start and start[0][1].lstrip().startswith("["):
        return of_frame(
            file.name, pl.read_json(file.path, infer_schema_length=None).lazy(), {"format": "JSON"}
        )
    records = [(number, record) for number, line in start if (record := _record(line))]
    if not records:
        raise InputError(f"{file.name} is not JSON Lines: each line should hold one {{…}} record")
    names = list(dict.fromkeys(key for _, record in records for key in record))

    def read(columns: Sequence[int], first_line: int) -> Iterator[pl.DataFrame]:
        # Field by field, so that one broken line is a skipped row and not the end of the file.
        text = pl.col("text").str.replace_all(_NOT_A_NUMBER, "${1}null${2}")
        fields = [
            text.str.json_path_match(f"$[{orjson.dumps(names[at]).decode()}]").alias(f"c{at}")
            for at in columns
        ]
        lines = pl.scan_lines(file.path, name="text", row_index_name="line", row_index_offset=1, glob=False)
        return batches(lines.select("line", *fields, filled=text.str.strip_chars() != ""))

    head = [
        Row(0, names),
        *(Row(number, _texts([record.get(name) for name in names])) for number, record in records),
    ]
    return Sheet(file.name, head, read, {"format": "JSON Lines"}, named=True)


def _record(line: str) -> dict[str, Any] | None:
    try:
        record = orjson.loads(re.sub(_NOT_A_NUMBER, r"\1null\2", line))
    except orjson.JSONDecodeError:
        return None
    return record if isinstance(record, dict) else None


def data_frame(frame: Any) -> Sheet:
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        if any(frame.index.names) or frame.index.dtype.kind == "M":
            frame = frame.reset_index(allow_duplicates=True)
        names = [str(name) for name in frame.columns]
        unique = [name + " " * names[:at].count(name) for at, name in enumerate(names)]
        frame = pl.DataFrame({name: _from_pandas(frame.iloc[:, at]) for at, name in enumerate(unique)})
    return of_frame("the table", frame.lazy(), {"format": "DataFrame"})


def _from_pandas(column: Any) -> pl.Series:
    """Polars' own conversion would need PyArrow."""
    if column.dtype.kind == "M":
        return pl.Series(column.to_numpy("datetime64[ms]"))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy())
    try:
        codes, values = column.factorize()
    except TypeError:  # lists, which cannot be hashed
        codes, values = column.astype(str).factorize()
    if hasattr(values, "start_time"):
        values = values.start_time
    texts = pl.Series([*map(str, values), None], dtype=pl.String)
    return texts.gather(codes)  # -1, for missing, is the null at the end
