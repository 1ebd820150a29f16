"""Results as tables, the same for Python, the command line and the page's downloads."""

from collections.abc import Sequence
from typing import IO, TYPE_CHECKING

import numpy as np
import polars as pl
from scipy.special import expit

from dgm.analysis.estimates import Estimates
from dgm.arrays import Array, Ints
from dgm.events.actors import Actors
from dgm.events.table import Events

if TYPE_CHECKING:
    import pandas as pd

Z95 = 1.959964  # standard deviations to the edge of a 95% band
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
    """Paths and partners side by side, with the actors' names, and the effects as the charts show them."""
    table = paths(estimates, actors, window).hstack(
        partners(estimates, actors, window).drop("period", "actor")
    )
    known = estimates.actors
    ratios = {
        f"{role}_{name}": (pl.col(role) + z * pl.col(f"{role}_sd")).exp()
        for role in ("sender", "receiver")
        for name, z in (("times_average", 0), ("low", -Z95), ("high", Z95))
    }
    names = pl.col("actor").replace_strict(known.codes, known.names, return_dtype=pl.String)
    misfit = np.repeat(estimates.totals["misfit"][window], len(known) if actors is None else len(actors))
    return table.with_columns(name=names, **ratios, misfit=misfit)


def density(estimates: Estimates, window: slice) -> pl.DataFrame:
    """The periods, with the density as its chart shows it."""
    actors, totals = len(estimates.actors), estimates.totals[window]
    chances = {
        name: expit(totals["density"] + z * totals["density_sd"])
        for name, z in (("chance", 0), ("chance_low", -Z95), ("chance_high", Z95))
    }
    return periods(estimates, window).with_columns(
        **chances,
        ties=totals["edges"] if estimates.origin.directed else totals["edges"] // 2,
        share_tied=np.where(totals["gap"], np.nan, totals["edges"] / (actors * (actors - 1))),
    )


def pairs(known: Actors, source: Ints, target: Ints) -> pl.DataFrame:
    codes, names = pl.Series(known.codes), pl.Series(known.names)
    return pl.DataFrame(
        {
            "source": codes[source],
            "target": codes[target],
            "source_name": names[source],
            "target_name": names[target],
        }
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
    table = dates.hstack(pairs(listed.actors, listed.source, listed.target)).hstack(
        kinds[listed.kind].drop("code")
    )
    return table if listed.weight is None else table.with_columns(weight=listed.weight)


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
