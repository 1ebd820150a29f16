"""Results as tables, the same for Python, the command line and the page's downloads."""

from collections.abc import Sequence
from typing import IO, TYPE_CHECKING

import numpy as np
import polars as pl

from dgm.analysis.estimates import Estimates
from dgm.arrays import Array, Ints
from dgm.events.actors import Actors
from dgm.events.table import Events

if TYPE_CHECKING:
    import pandas as pd

ALL = slice(None)
_ROWS_AT_ONCE = 200_000


def paths(estimates: Estimates, actors: Sequence[int] | None = None, window: slice = ALL) -> pl.DataFrame:
    cells, keys = _cells(estimates, actors, window)
    return keys.with_columns(
        sender=cells["effect"][:, 0],
        sender_sd=cells["sd"][:, 0],
        receiver=cells["effect"][:, 1],
        receiver_sd=cells["sd"][:, 1],
    )


def partners(estimates: Estimates, actors: Sequence[int] | None = None, window: slice = ALL) -> pl.DataFrame:
    cells, keys = _cells(estimates, actors, window)
    columns = {
        f"{role}_{field}": cells[field][:, at]
        for at, role in enumerate(("sender", "receiver"))
        for field in ("seen", "expected", "predicted")
    }
    return keys.with_columns(**columns, surprise=cells["surprise"])


def everything(estimates: Estimates, actors: Sequence[int] | None, window: slice) -> pl.DataFrame:
    """Paths and partners side by side, with the actors' names."""
    table = paths(estimates, actors, window).hstack(
        partners(estimates, actors, window).drop("period", "actor")
    )
    known = estimates.actors
    return table.with_columns(
        name=pl.col("actor").replace_strict(known.codes, known.names, return_dtype=pl.String)
    )


def pairs(known: Actors, source: Ints, target: Ints) -> pl.DataFrame:
    def column(labels: list[str], actors: Ints) -> pl.Series:
        return pl.Series([labels[actor] for actor in actors.tolist()], dtype=pl.String)

    sides = {"source": source, "target": target}
    codes = {side: column(known.codes, actors) for side, actors in sides.items()}
    return pl.DataFrame(
        codes | {f"{side}_name": column(known.names, actors) for side, actors in sides.items()}
    )


def events(listed: Events) -> pl.DataFrame:
    unit = "ms" if listed.resolution == "s" else "D"
    dates = pl.DataFrame(
        {
            "date": listed.time.astype(
                f"datetime64[{unit}]" if listed.is_dated else "f8" if listed.resolution == "0" else "i8"
            )
        }
    )
    # A last row of nulls is what the kind -1, for none, points to.
    kinds = pl.DataFrame(
        [*listed.kinds, (None,) * 3], dict.fromkeys(["code", "type", "class"], pl.String), orient="row"
    )
    return dates.hstack(pairs(listed.actors, listed.source, listed.target)).hstack(
        kinds[listed.kind].drop("code")
    )


def actors(estimates: Estimates) -> pl.DataFrame:
    known = estimates.actors
    return pl.DataFrame({"actor": known.codes, "name": known.names, "events": known.events})


def periods(estimates: Estimates, window: slice = ALL) -> pl.DataFrame:
    totals = estimates.totals[window]
    names = (
        "edges",
        "density",
        "density_sd",
        "misfit",
        "reinitialised",
        "log_loss",
        "gap",
        "partial",
        "shock",
    )
    return pl.DataFrame(
        {"period": estimates.timeline.starts()[window]} | {name: totals[name] for name in names}
    )


def _cells(estimates: Estimates, actors: Sequence[int] | None, window: slice) -> tuple[Array, pl.DataFrame]:
    """Cells period by period, and the `period` and `actor` of each."""
    codes = estimates.actors.codes
    if actors is None:
        cells = estimates.by_period[window]
    else:
        cells, codes = estimates.by_actor[list(actors)][:, window].T, [codes[actor] for actor in actors]
    starts = pl.DataFrame({"period": estimates.timeline.starts()[window]})
    keys = starts.join(
        pl.DataFrame({"actor": codes}, {"actor": pl.String}), how="cross", maintain_order="left_right"
    )
    return cells.ravel(), keys


def to_pandas(table: pl.DataFrame) -> "pd.DataFrame":
    import pandas as pd  # only Python users need it

    return pd.DataFrame({column.name: np.array(column.to_numpy()) for column in table}, copy=False)


def write_csv(table: pl.DataFrame, file: IO[bytes], *, verbatim: bool = False) -> None:
    """Unless `verbatim`, text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = pl.col(pl.String)
    if not verbatim:
        is_formula = text.str.contains(r"^\s*[=+\-@]") & ~text.str.contains(r"^-[0-9.]+$")
        table = table.with_columns(pl.when(is_formula).then("'" + text).otherwise(text).name.keep())
    table = table.with_columns(
        pl.col(pl.Float64).fill_nan(None),
        pl.col(pl.Boolean).replace_strict({True: "True", False: "False"}, return_dtype=pl.String),
    )
    # Written from here, not by Polars, so that a full disk or a closed pipe raises what it should.
    for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        part = table.slice(start, _ROWS_AT_ONCE)
        file.write(
            part.write_csv(
                include_header=start == 0, float_precision=8, datetime_format="%Y-%m-%dT%H:%M:%S"
            ).encode()
        )
