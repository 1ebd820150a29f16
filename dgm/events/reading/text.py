"""Text files: their encoding and their dialect."""

import codecs
import re
import shutil
from itertools import islice
from pathlib import Path

import chardet
import numpy as np

from dgm.errors import InputError, LimitError, Remedy
from dgm.events.reading.containers import File
from dgm.events.reading.options import MAX_LINE, NeedsOptionError
from dgm.events.reading.records import Records
from dgm.events.reading.sheets import HEAD_ROWS, Sheet, check_rows

_DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar", " ": "space"}
_SAMPLE_BYTES = 100_000


def comment_pattern(separator: str | None) -> str:
    """A row that begins with "#topic" may be about an actor of that name; in an edge list, "#12" is not."""
    after = r"[\s#\d]" if separator == "space" else r"[\s#]"
    return rf"^\s*(?:[#%](?:{after}|$)|```|sep=.?$)"


def as_utf8(file: File, encoding: str | None, folder: Path) -> tuple[File, str]:
    """The file as UTF-8 with plain line ends, copied into `folder` only if it is not so already."""
    sample, lines, lone_returns = b"", 0, False
    with file.path.open("rb") as content:
        while block := content.read(MAX_LINE) + content.readline(MAX_LINE):
            ends = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if not ends and len(block) > MAX_LINE and b"\r" not in block and file.suffix != ".json":
                raise LimitError(
                    f"{file.name} has a line of over {MAX_LINE // 1024**2} MB, so it is not a table"
                )
            check_rows(lines := lines + ends, file.name)
            lone_returns |= b"\r" in block and block.count(b"\r") != block.count(b"\r\n")
            # The first accent may come very late, so the detector gets the first lines that have any.
            if b"\0" in block[:4096] and not sample:
                sample = block[:_SAMPLE_BYTES]
            elif len(sample) < _SAMPLE_BYTES and not block.isascii():
                sample += b"".join(
                    islice((line for line in block.splitlines(True) if not line.isascii()), 2000)
                )
    if not encoding:
        encoding = chardet.detect(sample, prefer_superset=True)["encoding"]
    if not encoding:
        raise InputError(
            f"{file.name} is not text; spreadsheets, Parquet and archives go by their file ending"
        )
    try:
        encoding = codecs.lookup(encoding).name
        if encoding == "utf-8" and not lone_returns and not sample:
            return file, encoding
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        with (
            file.path.open(encoding=codec, errors="replace") as text,
            (folder / "text").open("w", encoding="utf-8", newline="") as copy,
        ):
            shutil.copyfileobj(text, copy)
    except (LookupError, UnicodeError):
        raise NeedsOptionError(
            f"{file.name} cannot be read as {encoding}", Remedy(("encoding",), "choose another with {}")
        ) from None
    return File(file.name, folder / "text"), encoding


def delimited(file: File, encoding: str) -> Sheet:
    with file.path.open(encoding="utf-8") as lines:
        start = [line.rstrip("\n") for line in islice(lines, 5 * HEAD_ROWS) if line.strip()]
    is_remark = re.compile(r"\s*(?:[#%]|```|sep=.?$)").match
    delimiter = _delimiter([line for line in start if not is_remark(line)][:60] or start[:60])
    is_comment = re.compile(comment_pattern(_DELIMITERS[delimiter])).match
    text = Records(file.path, delimiter, start)
    head = text.head(5 * HEAD_ROWS)
    facts = {"format": "text", "separator": _DELIMITERS[delimiter], "encoding": encoding}
    comments = [row for row in head if is_remark(row.cells[0])]
    return Sheet(
        file.name,
        [row for row in head if not is_comment(row.cells[0] or "x")][:HEAD_ROWS],
        text.read,
        facts,
        comments=comments,
    )


def _delimiter(lines: list[str]) -> str:
    bare = [re.sub(r'"[^"]*"', "x", line) for line in lines]
    common = [mark for mark in "\t,;|" if sum(mark in line for line in bare) > len(lines) / 4]
    if not common or all(re.fullmatch(r"[\d\s.+-]*", line) and " " in line.strip() for line in lines):
        return " "
    is_even = any(len({line.count(mark) for line in bare}) == 1 for mark in common)
    words = {len(line.split()) for line in bare[-max(len(bare) - 1, 2) :]}
    if not is_even and len(words) == 1 and min(words) >= 3:
        common.append(" ")
    if len(common) == 1:
        return common[0]
    from clevercsv import Detector  # slow to import, and only needed where there is a choice

    dialect = Detector().detect("\n".join(line[:3000].replace("\0", "") for line in lines), delimiters=common)
    return str(dialect.delimiter) if dialect and dialect.delimiter in common else common[0]
