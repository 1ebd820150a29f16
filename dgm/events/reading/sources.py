"""From files of any format to sheets."""

import tempfile
from collections.abc import Generator, Sequence
from pathlib import Path

from dgm.events.reading import sheets, text, workbooks
from dgm.events.reading.containers import File, Unpacker
from dgm.events.reading.sheets import Sheet

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def open_sheets(files: Sequence[File], encoding: str | None) -> Generator[list[Sheet], None, None]:
    """Each file's sheets, readable until the next file is asked for."""
    with tempfile.TemporaryDirectory(prefix="dgm-", ignore_cleanup_errors=True) as folder:
        unpacker = Unpacker(Path(folder))
        for file in (plain for packed in files for plain in unpacker.plain(packed)):
            with sheets.reading(file.name):
                found = _sheets(file, encoding, Path(folder))
            yield found


def _sheets(file: File, encoding: str | None, folder: Path) -> list[Sheet]:
    if file.suffix in (".parquet", ".pq"):
        return [sheets.parquet(file)]
    if file.suffix in _WORKBOOKS:
        return list(workbooks.sheets_of(file))
    decoded, encoding = text.as_utf8(file, encoding, Path(tempfile.mkdtemp(dir=folder)))
    if file.suffix in (".jsonl", ".ndjson", ".json"):
        return [sheets.json_lines(decoded)]
    return [text.delimited(decoded, encoding)]
