"""What is kept of a sheet that has been read, in place of its file."""

from typing import NamedTuple

from dgm.events.reading.columns import Columns
from dgm.events.reading.headers import Table
from dgm.events.reading.row_arrays import NumberedRows


class Kept(NamedTuple):
    table: Table  # perhaps without most of its first rows, as the last three fields say all that they show
    columns: Columns
    rows: NumberedRows
    likely_rows: int
    proof_of_dates: str
    cells_hash: str
