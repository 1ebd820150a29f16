"""Every format as the same thing: a sheet, with first rows to look at and columns to read."""

import errno
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from dgm.errors import InputError, LimitError
from dgm.events.reading.containers import File
from dgm.events.reading.options import MAX_ROWS

HEAD_ROWS = 200
BATCH_ROWS = 250_000
_ROWS_AT_ONCE = 1_000_000  # batches spare memory, but cost time


class Row(NamedTuple):
    line: int
    cells: list[str]
    breaks: int = 0  # of lines, inside its cells


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    head: list[Row]  # without empty rows or comments
    # For columns (from 0) and a first line: frames of "line", and of "c0", "c1"... for those columns.
    read: Callable[[Sequence[int], int], Iterator[pl.LazyFrame]]
    facts: dict[str, str]
    lines: int  # about as many as it has rows, titles and comments included
    named: bool = False  # the head's first row is known to hold the columns' names
    comments: list[Row] = field(default_factory=list)
    title: str = ""  # of a workbook's sheet
    hidden: bool = False


def sheet_name(file: File, title: str, sheets: int) -> str:
    return f"{file.name}, sheet {title}" if sheets > 1 else file.name


def check_rows(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise LimitError(f"{name} has more rows than the limit of {MAX_ROWS:,}")


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{name} cannot be read: {str(error).splitlines()[0][:200]}") from None


@contextmanager
def parsing(file: File, form: str) -> Iterator[None]:
    """Libraries meet a damaged file with errors of every kind."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno and error.errno != errno.EINVAL:
            raise  # the disk's fault; a damaged file can only cause a seek to nowhere
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{file.name} cannot be read as {form}: {cause}") from None


def batches(frame: pl.LazyFrame, rows: int) -> Iterable[pl.DataFrame]:
    """`rows` is about how many there are."""
    if rows <= _ROWS_AT_ONCE:
        return [whole] if len(whole := frame.collect(engine="streaming")) else []
    return frame.collect_batches(chunk_size=BATCH_ROWS, lazy=True)


def of_frame(name: str, frame: pl.LazyFrame, facts: dict[str, str], *, named: bool = True) -> Sheet:
    schema = frame.collect_schema()
    names = schema.names()
    check_rows(rows := frame.select(pl.len()).collect().item(), name)

    def column(at: int) -> pl.Expr:
        if isinstance(schema[names[at]], pl.List | pl.Array):  # as JSON, in which lists are known again
            as_json = pl.struct(list=pl.nth(at).cast(pl.List(pl.String))).struct.json_encode()
            return as_json.str.strip_prefix('{"list":').str.strip_suffix("}").replace("null", None)
        if schema[names[at]].is_nested():
            raise InputError(f"{name}: the column {names[at]!r} holds records, not single values")
        return pl.nth(at)

    def read(columns: Sequence[int], first_line: int) -> Iterator[pl.LazyFrame]:
        chosen = frame.select(column(at).alias(f"c{at}") for at in columns).with_row_index("line", 1)
        yield chosen.slice(max(first_line - 1, 0))

    first_rows = enumerate(frame.head(HEAD_ROWS).collect().iter_rows(), 1)
    head = [Row(0, names)] if named else []
    head += [row for line, cells in first_rows if any((row := Row(line, texts_of(cells))).cells)]
    return Sheet(name, head, read, facts, rows, named)


def texts_of(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in cells]
