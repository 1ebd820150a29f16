"""How many events each row stands for."""

from typing import NamedTuple

import numpy as np
import polars as pl

from dgm.arrays import Bools, Floats, Ints
from dgm.errors import LimitError, Note, Remedy
from dgm.events.reading import usual_names as names
from dgm.events.reading.cells import NUMBER, mostly
from dgm.events.reading.headers import Table
from dgm.events.reading.layouts import MISSING_WORDS, PLAIN
from dgm.events.reading.options import NeedsOptionError, Options, Rule
from dgm.phrasing import counted

MAX_EVENTS = 10**15  # sums of weights stay exact as floats
_NO_NUMBER = -np.inf
_ANSWERS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_COUNT_LIKE = rf"(?i)^(\+?{NUMBER.pattern}(e\+?\d+)?|[\d.,]+|{'|'.join(_ANSWERS)})$"
_USE_IT = Remedy(("weight",), "to count by it all the same, give it with {}")


class WeightColumn(NamedTuple):
    position: int | None
    notes: tuple[Note, ...] = ()


def weight_column(table: Table, used: set[int], options: Options) -> WeightColumn:
    """The column that may hold counts, by its name and first rows. `weigh` judges it by all its rows."""
    if options.weight:
        return WeightColumn(table.optional_position(options.weight, "weight"))
    if not options.follows(Rule.WEIGHTS):
        return WeightColumn(None)
    if table.layout.weight:
        if table.remarks_match(table.layout.counted_if):
            return WeightColumn(table.layout.weight - 1)
        return _unused(table, [table.layout.weight - 1])
    if table.layout is not PLAIN:
        return WeightColumn(None)
    given = {at: [v for v in table.values(at) if v not in MISSING_WORDS] for at in range(table.width)}
    numeric = [at for at, values in given.items() if at not in used and mostly(_COUNT_LIKE, values)]
    named = [at for at in numeric if names.WEIGHTS.fullmatch(table.key(at))]
    counts = [at for at in named if not any(v[0] == "-" or v.partition(".")[2].strip("0") for v in given[at])]
    if len({tuple(given[at]) for at in counts}) > 1:
        raise NeedsOptionError(
            f"{table.sheet.name}: the number of events could be {table.called(counts[0])} or "
            f"{table.called(counts[1])}",
            Remedy(("weight",), "choose one, or none, with {}"),
        )
    if named:
        return WeightColumn((counts or named)[0])
    flags = [at for at in numeric if set(given[at]) == {"0", "1"}]
    amounts = [at for at in numeric if names.AMOUNTS.fullmatch(table.key(at)) or not table.keys]
    return _unused(table, amounts or (flags if len(flags) == 1 else []))


def _unused(table: Table, columns: list[int]) -> WeightColumn:
    varied = [at for at in columns if set(table.values(at)) - {"1", "+1"}]
    notes = [Note(f"The {table.called(at)} is not used: each row is one event", _USE_IT) for at in varied]
    return WeightColumn(None, tuple(notes[:1]))


def as_weights(text: pl.Expr) -> pl.Expr:
    """Null where a cell is empty. "1,000" could be one or a thousand, so it is no number."""
    text = text.str.strip_chars()
    plain = text.str.to_lowercase().replace(_ANSWERS).str.replace(r",(\d\d?|\d{4,})$", ".$1")
    number = plain.cast(pl.Float64, strict=False)
    is_given = ~text.is_in(["", *MISSING_WORDS])
    return pl.when(is_given).then(pl.when(number.is_finite()).then(number).otherwise(_NO_NUMBER))


class Weighing(NamedTuple):
    weight: Ints | None  # for every row
    faults: dict[str, Bools]
    notes: list[Note]
    why_unused: str | None = None


def weigh(values: Floats, keep: Bools, column: str, *, asked: bool) -> Weighing:
    """`values` are those of the `column`, as a sentence calls it, and only the rows in `keep` count."""
    given = values[keep & ~np.isnan(values)]
    total = given[given > 0].sum()
    flaws = {
        "cells that are no numbers": (given == _NO_NUMBER).any(),
        "negative values": (given < 0).any(),
        "fractions": (given[given > 0] % 1).any(),
        "no value above zero": not total,
        "values too large for counts": total > MAX_EVENTS,
    }
    if not asked and (flaw := next((flaw for flaw, found in flaws.items() if found), None)):
        note = Note(f"The {column} has {flaw}, so it is not used: each row is one event", _USE_IT)
        return Weighing(None, {}, [note], f"it has {flaw}")
    if total > MAX_EVENTS:
        raise LimitError(
            f"the weights add up to more than the limit of {MAX_EVENTS:,} events",
            Remedy(("weight",), "choose another column, or none, with {}"),
        )
    notes = []
    faults = {
        "a weight that is no number": values == _NO_NUMBER,
        "a negative weight": values < 0,
        "a weight of zero": values == 0,
    }
    if (given != 1).any() and not asked:
        remedy = Remedy(("weight",), "choose another, or none, with {}")
        notes.append(Note(f"The {column} is taken as the number of events that a row stands for", remedy))
    if flaws["fractions"]:
        notes.append(
            Note(f"Fractions in the {column} were rounded, and any above zero to at least one event")
        )
    # Where some rows say that nothing happened, a row is no proof that something did.
    if (given == 0).any():
        faults["no weight"] = np.isnan(values)
    elif blank := int(keep.sum()) - len(given):
        notes.append(Note(f"The {column} is empty in {counted(blank, 'row')}, which count as one event each"))
    weight = np.clip(np.rint(np.nan_to_num(values, nan=1)), 1, MAX_EVENTS).astype(np.int64)
    return Weighing(weight if (weight[keep] > 1).any() else None, faults, notes)
