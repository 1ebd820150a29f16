"""A table as CSV or Parquet."""

import io

import polars as pl

from dgm.analysis.tables import write_csv
from dgm.outputs.files import TABLES, FileName, format_of, write, writing
from dgm.outputs.provenance import Provenance, as_json


def write_table(table: pl.DataFrame, name: FileName, made_from: Provenance, *, verbatim: bool) -> None:
    """CSV stays plain. Parquet has the provenance in its metadata."""
    if format_of(name, TABLES) == "csv":
        with writing(name) as file:
            write_csv(table, file, verbatim=verbatim)
        return
    # Through memory, so that a full disk raises an OSError.
    metadata = {"dgm": as_json(made_from)}
    table.fill_nan(None).write_parquet(content := io.BytesIO(), metadata=metadata)
    write(name, content.getvalue())
