"""Rows as arrays of numbers: each distinct text is kept, and later examined, only once."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dgm.arrays import Array
from dgm.events.reading.columns import Columns
from dgm.events.reading.date_columns import DateColumns
from dgm.events.reading.headers import Table
from dgm.events.reading.layouts import MISSING_WORDS
from dgm.events.reading.sheets import check_rows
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

    def numbers(self, texts: pl.Expr) -> pl.Expr:
        return texts.fill_null("").cast(self._type).to_physical()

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
        sheet = table.sheet
        used = {at for role in columns.roles.values() for at in role}
        # A cell past the last column means that an unquoted separator has shifted the row.
        can_shift = sheet.facts["format"] == "text" and not table.spills and not table.layout.patterns
        overflow = table.width if can_shift else None
        extras = (overflow, columns.event_id, None if sheet.named else 0)
        wanted = sorted(used.union(at for at in extras if at is not None))
        for batch in sheet.read(wanted, table.first_line):
            if pattern := _IN_TIME_SET.get(columns.date.form):
                cell = pl.col(name := f"c{columns.date.positions[0]}")
                batch = batch.with_columns(cell.str.extract_all(pattern)).explode(name, empty_as_null=True)
                batch = batch.with_columns(cell.str.strip_chars("[( "))
            text = {at: _as_text(pl.col(f"c{at}"), batch.schema[f"c{at}"]) for at in wanted}
            timed = self._times(batch, columns.date, text)
            fields = {
                "source": self.actors.numbers(text[columns.source]),
                "target": self.actors.numbers(text[columns.target]),
                "note": _note(table, columns, text, overflow, batch, timed["form"]),
            }
            if columns.type is not None:
                fields["kind"] = self.kinds.numbers(text[columns.type])
            if columns.weight is not None:
                fields["weight"] = as_weights(text[columns.weight])
            if columns.event_id is not None:
                event_id = text[columns.event_id].str.strip_chars()
                fields["event_id"] = (
                    pl.when(~event_id.is_in(["", *MISSING_WORDS])).then(event_id.hash()).otherwise(0)
                )
            yield _in_parallel(batch.lazy().select("line", **fields)).hstack(timed)

    def _times(self, batch: pl.DataFrame, dates: DateColumns, text: Texts) -> pl.DataFrame:
        nothing = _timed(pl.repeat(None, len(batch), dtype=pl.Float64, eager=True), NOTHING)
        if dates.form == "name":
            return nothing
        cell, dtype = pl.col(f"c{dates.positions[0]}"), batch.schema[f"c{dates.positions[0]}"]
        if dates.form == "cell" and dtype in (pl.Date, pl.Datetime):
            return _timed(batch.select(seconds_of(cell)).to_series(), INSTANT)
        if dates.form == "cell" and dtype.is_numeric() and not self._dates_as_text:
            return _timed(batch.select(cell.cast(pl.Float64).fill_nan(None)).to_series(), NUMBER)
        texts = batch.select(text=_as_one_text(dates, text)).to_series()
        timed = nothing if self._dates_as_text else _iso_instants(texts)
        if timed["time"].null_count() == texts.null_count():
            return timed
        texts = texts.str.strip_chars().replace("", None)
        number = pl.lit(None) if self._dates_as_text else pl.col("text").cast(pl.Float64, strict=False)
        number = pl.when(number.cast(pl.Float64).is_finite()).then(number)
        left = pl.when(pl.col("time").is_null() & number.is_null()).then("text")
        return timed.with_columns(text=texts).select(
            time=pl.coalesce("time", number, self.dates.numbers(left)),
            form=pl.when(pl.col("time").is_not_null())
            .then(INSTANT)
            .when(number.is_not_null())
            .then(NUMBER)
            .when(left.is_not_null())
            .then(TEXT)
            .otherwise(NOTHING),
        )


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


def _iso_instants(texts: pl.Series) -> pl.DataFrame:
    """Nothing for texts that are not spelt like the last one, or if that is not spelt the ISO way."""
    example = str(texts.drop_nulls().last())
    if example[4:5] != "-" or not (iso := _ISO_FORMATS.get(len(example))):
        return _timed(pl.repeat(None, len(texts), dtype=pl.Float64, eager=True), NOTHING)
    instants = pl.first().str.to_datetime(
        iso.format(example[10:11]), strict=False, time_unit="ms", cache=False
    )
    parsed = _in_parallel(texts.to_frame().lazy().select(seconds_of(instants)))
    # The parser would take 13-01-21 for the year 13.
    return _timed(parsed.select(pl.when(pl.first() >= EARLIEST).then(pl.first())).to_series(), INSTANT)


def _in_parallel(query: pl.LazyFrame) -> pl.DataFrame:
    """Only the streaming engine shares one column's work among the cores."""
    return query.collect(engine="streaming")


def _timed(values: pl.Series, form: int) -> pl.DataFrame:
    return pl.DataFrame({"time": values.cast(pl.Float64)}).with_columns(
        form=pl.when(pl.col("time").is_null()).then(NOTHING).otherwise(form)
    )


def _as_text(cell: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype.is_float():  # whole-number ids turn into floats as soon as one is missing
        return cell.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cell.cast(pl.String)


def _note(
    table: Table, columns: Columns, text: Texts, overflow: int | None, batch: pl.DataFrame, form: pl.Series
) -> pl.Expr:
    def is_empty(cell: pl.Expr) -> pl.Expr:
        return cell.is_null() | (cell.str.strip_chars() == "")

    note = pl.lit(ORDINARY)
    if overflow is not None and batch[f"c{overflow}"].null_count() < len(batch):
        note = pl.when(is_empty(text[overflow])).then(note).otherwise(TOO_WIDE)
    is_clean = form.max() <= NUMBER  # type: ignore[operator]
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
