"""Rows as arrays of numbers: each distinct text is kept, and later examined, only once."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dgm.arrays import Array
from dgm.events.reading.cells import numbers_in
from dgm.events.reading.columns import Columns
from dgm.events.reading.date_columns import DateColumns
from dgm.events.reading.headers import Table
from dgm.events.reading.layouts import MISSING_WORDS
from dgm.events.reading.sheets import batches, check_rows
from dgm.events.reading.text import comment_pattern
from dgm.events.reading.times import EARLIEST, seconds_of
from dgm.events.reading.weights import as_weights

# What a row's `time` holds.
INSTANT, NUMBER, TEXT, NOTHING = range(4)
# What is special about a row.
ORDINARY, BLANK, REMARK, MAYBE_REMARK, TOO_WIDE = range(5)
_ISO_FORMATS = {10: "%Y-%m-%d", 19: "%Y-%m-%d{}%H:%M:%S", 20: "%Y-%m-%d{}%H:%M:%SZ"}
_UNKNOWN_PART = r"^(|0+|-\d+|88|99+|[Xx?-]+|(?i:unknown))$"  # of a date, as surveys and conflict data code it
# In Gephi's <[1990, 1995]; [2001, 2002]>: every time, or the first in each pair of brackets.
_IN_TIME_SET = {"stamps": r"[^<>\[\]();,\s][^<>\[\]();,]*", "spells": r"[\[(][^,]+"}
Texts = dict[int, pl.Expr]


class Vocabulary:
    """Numbers texts as they come. Number 0 is the empty text."""

    def __init__(self) -> None:
        self._categories = pl.Categories.random()
        self._type = pl.Categorical(self._categories)
        self._seen = [pl.Series([""], dtype=self._type)]  # Polars forgets categories that no series holds

    def numbered(self, texts: pl.Expr) -> pl.Expr:
        return texts.fill_null("").cast(self._type)

    def texts(self) -> pl.Series:
        return self._categories.to_series().fill_null("")


class RowArrays(NamedTuple):
    line: Array
    time: Array
    form: Array
    source: Array
    target: Array
    note: Array
    # These are None if no sheet has such a column.
    kind: Array | None
    weight: Array | None
    event_id: Array | None  # a hash; 0 for none


# Each array's type, and its value for the rows of a sheet without that column.
_FIELDS: dict[str, tuple[Any, int]] = {
    "line": (np.uint32, 0),
    "time": (np.float64, 0),
    "form": (np.uint8, 0),
    "source": (np.int32, 0),
    "target": (np.int32, 0),
    "note": (np.uint8, 0),
    "kind": (np.int32, 0),
    "weight": (np.float64, 1),
    "event_id": (np.uint64, 0),
}


class Collector:
    def __init__(self, *, dates_as_text: bool) -> None:
        self.actors, self.dates, self.kinds = Vocabulary(), Vocabulary(), Vocabulary()
        self._dates_as_text = dates_as_text
        self._batches: list[tuple[slice, dict[str, Array]]] = []
        self.rows = 0

    def add(self, table: Table, columns: Columns) -> slice:
        """Gives the place of the table's rows."""
        first = self.rows
        for batch in self._numbered(table, columns):
            check_rows(self.rows + len(batch), table.sheet.name)
            arrays = {one.name: one.to_numpy().astype(_FIELDS[one.name][0], copy=False) for one in batch}
            self._batches.append((slice(self.rows, self.rows + len(batch)), arrays))
            self.rows += len(batch)
        return slice(first, self.rows)

    def finish(self) -> RowArrays:
        whole: dict[str, Any] = dict.fromkeys(_FIELDS)
        for name, (dtype, otherwise) in _FIELDS.items():
            if any(name in arrays for _, arrays in self._batches):
                whole[name] = np.empty(self.rows, dtype)
                for place, arrays in self._batches:
                    whole[name][place] = arrays.pop(name, otherwise)
        return RowArrays(**whole)

    def _numbered(self, table: Table, columns: Columns) -> Iterator[pl.DataFrame]:
        """What every row needs is done in one streaming query, which shares it among the cores."""
        # A cell past the last column means that an unquoted separator has shifted the row.
        can_shift = table.sheet.facts["format"] == "text" and not table.spills and not table.layout.patterns
        overflow = table.width if can_shift else None
        # These stay as they are, for the few rows that need a closer look.
        raw = {*columns.date.positions, overflow, None if table.sheet.named else 0}
        roles = {columns.source, columns.target, columns.type, columns.weight, columns.event_id}
        wanted = sorted(at for at in raw | roles if at is not None)
        for frame in table.sheet.read(wanted, table.first_line):
            schema = frame.collect_schema()
            text = {at: _as_text(pl.col(f"c{at}"), schema[f"c{at}"]) for at in wanted}
            time, form = self._plain_times(table, columns.date, text, schema)
            fields = self._fields(columns, text)
            kept = [name for name in schema if name in ("line", "filled", *(f"c{at}" for at in raw))]
            text = {at: text[at] for at in wanted if at in raw}
            text |= {
                columns.source: pl.col("source").cast(pl.String),
                columns.target: pl.col("target").cast(pl.String),
            }
            for batch in batches(_one_time_a_row(frame, columns.date).select(*kept, **fields, time=time)):
                batch = self._with_all_times(batch, columns.date, text, form)
                note = _note(table, columns, text, overflow, batch)
                yield batch.select("line", "time", "form", pl.col(*fields).to_physical(), note=note)

    def _fields(self, columns: Columns, text: Texts) -> dict[str, pl.Expr]:
        fields = {
            "source": self.actors.numbered(text[columns.source]),
            "target": self.actors.numbered(text[columns.target]),
        }
        if columns.type is not None:
            fields["kind"] = self.kinds.numbered(text[columns.type])
        if columns.weight is not None:
            fields["weight"] = as_weights(text[columns.weight])
        if columns.event_id is not None:
            given = text[columns.event_id].str.strip_chars()
            fields["event_id"] = pl.when(~given.is_in(["", *MISSING_WORDS])).then(given.hash()).otherwise(0)
        return fields

    def _plain_times(
        self, table: Table, dates: DateColumns, text: Texts, schema: pl.Schema
    ) -> tuple[pl.Expr, int]:
        """The times that need no thought, and their form: typed ones, numbers, or those spelt the ISO way."""
        nothing = pl.lit(None, pl.Float64), NOTHING
        if dates.form == "name":
            return nothing
        cell, dtype = pl.col(f"c{dates.positions[0]}"), schema[f"c{dates.positions[0]}"]
        if dates.form == "cell" and dtype in (pl.Date, pl.Datetime):
            return seconds_of(cell).cast(pl.Float64), INSTANT
        if self._dates_as_text:
            return nothing
        if dates.form == "cell" and (dtype.is_numeric() or numbers_in(table.values(dates.positions[0]))):
            number = cell.cast(pl.Float64, strict=False)
            return pl.when(number.is_finite()).then(number), NUMBER
        last_cells = {at: pl.lit(("", *table.values(at))[-1]) for at in dates.positions}
        example = pl.select(_as_one_text(dates, last_cells)).item() or ""
        if example[4:5] != "-" or not (iso := _ISO_FORMATS.get(len(example))):
            return nothing
        instants = _as_one_text(dates, text).str.to_datetime(
            iso.format(example[10:11]), strict=False, time_unit="ms", cache=False
        )
        return seconds_of(instants).cast(pl.Float64), INSTANT

    def _with_all_times(
        self, batch: pl.DataFrame, dates: DateColumns, text: Texts, form: int
    ) -> pl.DataFrame:
        """Any other date becomes a number, or the number of its text."""
        time = pl.col("time")
        if form == INSTANT and batch.select(time.min() < EARLIEST).item():
            batch = batch.with_columns(pl.when(time >= EARLIEST).then(time))  # 13-01-21 is not the year 13
        if dates.form == "name" or not batch["time"].has_nulls():
            return batch.with_columns(form=pl.lit(form, pl.UInt8))
        date, number = pl.col("date"), pl.col("number")
        as_number = pl.lit(None, pl.Float64) if self._dates_as_text else date.cast(pl.Float64, strict=False)
        is_text = time.is_null() & number.is_null() & date.is_not_null()
        query = (
            batch.lazy()
            .with_columns(date=_as_one_text(dates, text).str.strip_chars().replace("", None))
            .with_columns(number=pl.when(as_number.is_finite()).then(as_number))
            .with_columns(
                time=pl.coalesce(
                    time, number, self.dates.numbered(pl.when(is_text).then(date)).to_physical()
                ),
                form=pl.when(time.is_not_null())
                .then(form)
                .when(number.is_not_null())
                .then(NUMBER)
                .when(is_text)
                .then(TEXT)
                .otherwise(NOTHING),
            )
        )
        return query.collect(engine="streaming")


def _one_time_a_row(frame: pl.LazyFrame, dates: DateColumns) -> pl.LazyFrame:
    if not (pattern := _IN_TIME_SET.get(dates.form)):
        return frame
    cell = pl.col(name := f"c{dates.positions[0]}")
    spread = frame.with_columns(cell.str.extract_all(pattern)).explode(name, empty_as_null=True)
    return spread.with_columns(cell.str.strip_chars("[( "))


def _as_one_text(dates: DateColumns, text: Texts) -> pl.Expr:
    """A date in several columns, as it would be written in one. An unknown month or day is 00."""
    if len(dates.positions) == 1:
        return text[dates.positions[0]]
    first, *others = (text[at].str.strip_chars().str.strip_suffix(".0") for at in dates.positions)
    if dates.form == "clock":
        day = first.str.replace(r"[ T]00:00(:00(\.0+)?)?$", "")
        return pl.concat_str(day, others[0].fill_null(""), separator=" ")
    if dates.form != "month":
        return pl.concat_str(first, others[0].str.strip_chars("WQwq"), separator=f"-{dates.form[0].upper()}")
    known = (
        pl.when(~part.is_in(MISSING_WORDS) & ~part.str.contains(_UNKNOWN_PART)).then(part) for part in others
    )
    return pl.concat_str(first.replace("", None), *(part.fill_null("00") for part in known), separator="-")


def _as_text(cell: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype.is_float():  # whole-number ids turn into floats as soon as one is missing
        return cell.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cell.cast(pl.String)


def _note(table: Table, columns: Columns, text: Texts, overflow: int | None, batch: pl.DataFrame) -> pl.Expr:
    def is_empty(cell: pl.Expr) -> pl.Expr:
        return cell.is_null() | (cell.str.strip_chars() == "")

    note = pl.lit(ORDINARY, pl.UInt8)
    if overflow is not None and batch[f"c{overflow}"].null_count() < len(batch):
        note = pl.when(is_empty(text[overflow])).then(note).otherwise(TOO_WIDE)
    is_clean = batch["form"].max() <= NUMBER  # type: ignore[operator]
    if not is_clean:  # only rows without a clean date can be blank, or a second header
        is_blank = ~pl.col("filled") if "filled" in batch else pl.all_horizontal(map(is_empty, text.values()))
        telling = (*columns.date.positions, columns.source)[0]
        is_remark = text[telling].str.starts_with("#") if columns.date.positions else pl.lit(False)
        if table.header:
            is_remark |= text[telling].str.strip_chars() == table.name(telling)
        note = pl.when(is_blank).then(BLANK).when(is_remark).then(REMARK).otherwise(note)
    # Comment signs sort before letters and digits, which spares most batches the patterns.
    if not table.sheet.named and (not is_clean or batch.select(text[0].min() < "&").item()):
        is_comment = text[0].str.contains(comment_pattern(table.sheet.facts.get("separator")))
        note = (
            pl.when(is_comment)
            .then(REMARK)
            .when(text[0].str.contains("^[#%]"))
            .then(MAYBE_REMARK)
            .otherwise(note)
        )
    if word := table.layout.comment_source:
        note = (
            pl.when(text[columns.source].str.strip_chars().str.to_uppercase() == word)
            .then(REMARK)
            .otherwise(note)
        )
    return note
