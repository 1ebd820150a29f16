"""What the cells of a sheet's first rows look like."""

import re

from dgm.events.reading.sheets import Row, Sheet

DATE_LIKE = re.compile(
    r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}(?!\.?\d)|^\d{4}-\d\d$|^\d{8,19}(\.\d*)?$|^(1[6-9]|20)\d\d$"
    r"|^(?=.*\d\d)(.*[^a-z])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}([^a-z]|$)",
    re.IGNORECASE,
)

NUMBER = re.compile(r"-?\d+(\.\d+)?")


def key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


def has_value(row: Row) -> bool:
    return any(len(cell) < 45 and (NUMBER.fullmatch(cell) or DATE_LIKE.search(cell)) for cell in row.cells)


def values_of(body: list[Row], column: int) -> list[str]:
    return [row.cells[column] for row in body if column < len(row.cells) and row.cells[column]]


def mostly(pattern: re.Pattern[str] | str, values: list[str]) -> bool:
    return sum(len(value) < 45 and bool(re.search(pattern, value)) for value in values) > 0.7 * len(values)


def begins_with(sheet: Sheet, sign: str) -> bool:
    return not sign or any(row.cells[0].startswith(sign) for row in sheet.comments)
