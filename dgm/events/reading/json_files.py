"""JSON: a record on each line, or an array of records, perhaps inside an answer from an API."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import IO, Any

import orjson
import polars as pl

from dgm.errors import InputError
from dgm.events.reading.containers import File
from dgm.events.reading.options import BLOCK_BYTES, MAX_LINE, NoTableError
from dgm.events.reading.sheets import HEAD_ROWS, Row, Sheet, check_rows, texts_of

_NOT_EVENTS = ("nodes", "vertices", "fields", "columns", "errors", "filters", "warnings")
_NOT_A_NUMBER = r'(":\s*)(?:NaN|-?Infinity)(\s*[,}])'  # Python writes these, though JSON has none


def records(file: File, scratch: Path) -> Sheet:
    """An array is streamed into a file of lines, as parsing it whole takes many times its size in memory."""
    import ijson

    with file.path.open(encoding="utf-8") as content:
        start = [line for line in islice(iter(lambda: content.readline(MAX_LINE), ""), 5) if line.strip()]
    is_lines = len(start) > 1 and _record(start[0]) is not None
    if is_lines or (file.suffix != ".json" and not "".join(start).lstrip().startswith("[")):
        return _lines(file, "JSON Lines")
    names: dict[str, Any] = {}
    try:
        with file.path.open("rb") as content, (scratch / "lines").open("wb") as copy:
            array, common = _array_of_records(ijson.parse(ijson.from_iter(_blocks(content))))
            if array is None:
                return _lines(file, "JSON")
            content.seek(0)
            for record in ijson.items(ijson.from_iter(_blocks(content)), array):
                if isinstance(record, dict):
                    record.update(common)
                    names |= record
                copy.write(orjson.dumps(record, default=_number, option=orjson.OPT_APPEND_NEWLINE))
    except (ijson.JSONError, orjson.JSONEncodeError) as error:
        raise InputError(f"{file.name} cannot be read as JSON: {str(error).splitlines()[0]}") from None
    return _lines(File(file.name, scratch / "lines"), "JSON", list(names))


def _blocks(content: IO[bytes]) -> Iterator[bytes]:
    """Strict JSON. Each block ends after a comma, so that no NaN is cut from its key."""
    rest = b""
    while block := content.read(BLOCK_BYTES):
        whole, comma, rest = (rest + block).rpartition(b",") if b"," in block else (rest + block, b"", b"")
        yield re.sub(_NOT_A_NUMBER.encode(), rb"\1null\2", whole + comma)
    yield re.sub(_NOT_A_NUMBER.encode(), rb"\1null\2", rest)


def _array_of_records(events: Iterator[tuple[str, str, Any]]) -> tuple[str | None, dict[str, str]]:
    """The path to the first that is not known to hold something else, and what holds for all its records."""
    common = {}
    for path, event, value in events:
        if path == "directed" and value is False:  # as NetworkX writes a graph
            common["directedness"] = "undirected"
        steps = path.split(".")
        if event == "start_map" and steps[-1] == "item" and not set(steps).intersection(_NOT_EVENTS):
            return path, common
    return None, common


def _number(value: Decimal) -> int | float:
    return int(value) if abs(value) < 2**63 and value == int(value) else float(value)


def _lines(file: File, form: str, names: list[str] | None = None) -> Sheet:
    with file.path.open(encoding="utf-8") as lines:
        start = [(number, line) for number, line in islice(enumerate(lines, 1), HEAD_ROWS) if line.strip()]
    records = [(number, record) for number, line in start if (record := _record(line))]
    if not records:
        raise NoTableError(
            f"{file.name} holds no records: JSON needs one {{…}} on each line, or an array of them"
        )
    if all(isinstance(value, dict) for _, record in records for value in record.values()):
        raise NoTableError(f"{file.name} has a {{…}} for each column, not for each event; save it as records")
    names = names or list(dict.fromkeys(key for _, record in records for key in record))

    def read(columns: Sequence[int], first_line: int) -> Iterator[pl.LazyFrame]:
        # Field by field, so that one broken line is a skipped row and not the end of the file.
        text = pl.col("text").str.replace_all(_NOT_A_NUMBER, "${1}null${2}")
        fields = [
            text.str.json_path_match(f"$[{orjson.dumps(names[at]).decode()}]").alias(f"c{at}")
            for at in columns
        ]
        lines = pl.scan_lines(file.path, name="text", row_index_name="line", row_index_offset=1, glob=False)
        yield lines.select("line", *fields, filled=text.str.strip_chars() != "")

    head = [
        Row(0, names),
        *(Row(number, texts_of([record.get(name) for name in names])) for number, record in records),
    ]
    check_rows(count := pl.scan_lines(file.path, glob=False).select(pl.len()).collect().item(), file.name)
    return Sheet(file.name, head, read, {"format": form}, count, named=True)


def _record(line: str) -> dict[str, Any] | None:
    try:
        record = orjson.loads(re.sub(_NOT_A_NUMBER, r"\1null\2", line))
    except orjson.JSONDecodeError:
        return None
    return record if isinstance(record, dict) else None
