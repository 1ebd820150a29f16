"""Results as tables, the same for Python, the command line and the page's downloads."""

from collections.abc import Sequence
from typing import IO, TYPE_CHECKING

import numpy as np
import polars as pl

from dgm.analysis.estimates import Estimates
from dgm.arrays import Array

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


def actors(estimates: Estimates) -> pl.DataFrame:
    known = estimates.actors
    return pl.DataFrame({"actor": known.codes, "name": known.names, "events": known.events[:]})


def periods(estimates: Estimates) -> pl.DataFrame:
    totals = estimates.totals[:]
    names = ("edges", "density", "density_sd", "misfit", "reinitialised", "log_loss", "gap")
    return pl.DataFrame({"period": estimates.timeline.starts()} | {name: totals[name] for name in names})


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
        file.write(part.write_csv(include_header=start == 0, float_precision=8).encode())
