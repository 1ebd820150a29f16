"""Rows as arrays of numbers: each distinct text is kept, and later examined, only once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from dgm.arrays import Array
from dgm.events.reading.columns import Columns
from dgm.events.reading.sheets import Sheet, check_rows
from dgm.events.reading.text import comment_pattern
from dgm.events.reading.times import EARLIEST, seconds_of

# What a row's `time` holds.
INSTANT, NUMBER, TEXT, NOTHING = range(4)
# What is special about a row.
ORDINARY, BLANK, REMARK, MAYBE_REMARK, TOO_WIDE = range(5)
_ISO_FORMATS = {10: "%Y-%m-%d", 19: "%Y-%m-%d{}%H:%M:%S", 20: "%Y-%m-%d{}%H:%M:%SZ"}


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
    kind: Array
    note: Array


_TYPES = RowArrays(np.uint32, np.float64, np.uint8, np.int32, np.int32, np.int32, np.uint8)  # type: ignore[arg-type]


class Collector:
    def __init__(self, *, dates_as_text: bool) -> None:
        self.actors, self.dates, self.kinds = Vocabulary(), Vocabulary(), Vocabulary()
        self._dates_as_text = dates_as_text
        self._parts: list[list[Array]] = [[] for _ in RowArrays._fields]
        self.rows = 0

    def add(self, sheet: Sheet, columns: Columns) -> None:
        for batch in self._batches(sheet, columns):
            check_rows(self.rows + len(batch), sheet.name)
            self.rows += len(batch)
            for parts, name, dtype in zip(self._parts, RowArrays._fields, _TYPES, strict=True):
                parts.append(batch[name].to_numpy().astype(dtype))

    def finish(self) -> RowArrays:
        columns = []
        for parts in self._parts:
            columns.append(np.concatenate(parts))
            parts.clear()
        return RowArrays(*columns)

    def _batches(self, sheet: Sheet, columns: Columns) -> Iterator[pl.DataFrame]:
        is_text = sheet.facts["format"] == "text"
        used = {*columns.date, columns.source, columns.target} | ({columns.type} - {None})
        # A cell past the last column means that an unquoted separator has shifted the row.
        overflow = [columns.width] if is_text and (columns.header or not columns.layout.patterns) else []
        wanted = sorted({*used, *overflow, *([] if sheet.named else [0])})  # type: ignore[type-var]
        for batch in sheet.read(wanted, columns.first_line):  # type: ignore[arg-type]
            text = {at: _as_text(pl.col(f"c{at}"), batch.schema[f"c{at}"]) for at in wanted}
            timed = self._times(batch, columns, text)
            fields = batch.lazy().select(
                "line",
                source=self.actors.numbers(text[columns.source]),
                target=self.actors.numbers(text[columns.target]),
                kind=pl.lit(0) if columns.type is None else self.kinds.numbers(text[columns.type]),
                note=_note(sheet, columns, text, overflow, batch, timed["form"]),
            )
            yield _in_parallel(fields).hstack(timed)

    def _times(self, batch: pl.DataFrame, columns: Columns, text: dict[int | None, pl.Expr]) -> pl.DataFrame:
        first, *others = columns.date
        cell, dtype = pl.col(f"c{first}"), batch.schema[f"c{first}"]
        if not others and dtype in (pl.Date, pl.Datetime):
            return _timed(batch.select(seconds_of(cell)).to_series(), INSTANT)
        if not others and dtype.is_numeric() and not self._dates_as_text:
            return _timed(batch.select(cell.cast(pl.Float64).fill_nan(None)).to_series(), NUMBER)
        joint = "-" if others and columns.name(first).lower().endswith(("year", "yr")) else " "
        joined = (
            pl.concat_str([text[at] for at in columns.date], separator=joint, ignore_nulls=joint == " ")
            if others
            else text[first]
        )
        texts = batch.select(text=joined).to_series()
        timed = _timed(pl.repeat(None, len(texts), dtype=pl.Float64, eager=True), NOTHING)
        example = "" if self._dates_as_text else texts.drop_nulls().last() or ""
        if isinstance(example, str) and example[4:5] == "-" and (iso := _ISO_FORMATS.get(len(example))):
            seconds = seconds_of(
                pl.first().str.to_datetime(
                    iso.format(example[10:11]), strict=False, time_unit="ms", cache=False
                )
            )
            parsed = _in_parallel(texts.to_frame().lazy().select(seconds))
            # The parser would take 13-01-21 for the year 13.
            timed = _timed(
                parsed.select(pl.when(pl.first() >= EARLIEST).then(pl.first())).to_series(), INSTANT
            )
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
    sheet: Sheet,
    columns: Columns,
    text: dict[int | None, pl.Expr],
    overflow: list[int],
    batch: pl.DataFrame,
    form: pl.Series,
) -> pl.Expr:
    def is_empty(cell: pl.Expr) -> pl.Expr:
        return cell.is_null() | (cell.str.strip_chars() == "")

    note = pl.lit(ORDINARY)
    if overflow and batch[f"c{overflow[0]}"].null_count() < len(batch):
        note = pl.when(is_empty(text[overflow[0]])).then(note).otherwise(TOO_WIDE)
    date = text[columns.date[0]]
    is_clean = form.max() <= NUMBER  # type: ignore[operator]
    if not is_clean:  # only rows without a clean date can be blank, or a second header
        blank = (
            ~pl.col("filled")
            if "filled" in batch.columns
            else pl.all_horizontal(map(is_empty, text.values()))
        )
        is_header = (date.str.strip_chars() == columns.name(columns.date[0])) & bool(columns.header)
        note = (
            pl.when(blank)
            .then(BLANK)
            .when(date.str.starts_with("#") | is_header)
            .then(REMARK)
            .otherwise(note)
        )
    # Comment signs sort before letters and digits, which spares most batches the patterns.
    if not sheet.named and (not is_clean or batch.select(text[0].min() < "&").item()):
        is_comment = text[0].str.contains(comment_pattern(sheet.facts.get("separator")))
        note = (
            pl.when(is_comment)
            .then(REMARK)
            .when(text[0].str.contains("^[#%]"))
            .then(MAYBE_REMARK)
            .otherwise(note)
        )
    if columns.layout.comment_source:
        note = (
            pl.when(
                text[columns.source].str.strip_chars().str.to_uppercase() == columns.layout.comment_source
            )
            .then(REMARK)
            .otherwise(note)
        )
    return note
