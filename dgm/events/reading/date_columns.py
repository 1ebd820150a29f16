"""Which columns of a plain table hold the date."""

import re
from itertools import pairwise

from dgm.errors import Remedy
from dgm.events.reading.cells import DATE_LIKE, NUMBER, begins_with, mostly, values_of
from dgm.events.reading.options import NeedsOptionError
from dgm.events.reading.sheets import Row, Sheet
from dgm.events.reading.usual_names import DATE_PARTS, DATES, SIDES


def date_columns(
    sheet: Sheet, keys: list[str], body: list[Row], width: int, taken: set[int | None]
) -> tuple[int, ...]:
    def only(candidates: list[int]) -> int:
        if len(candidates) > 1:
            which = " or ".join(repr(keys[at]) if keys else str(at + 1) for at in candidates[:6])
            raise NeedsOptionError(
                f"{sheet.name}: the date could be column {which}", Remedy(("date",), "choose with {}")
            )
        return candidates[0]

    sides = {side for pair in SIDES for side in pair} - {"from", "to"}
    free = [at for at in range(width) if at not in taken and not (keys and keys[at] in sides)]
    clocks = [
        at for at in free if keys and keys[at] == "time" and mostly(r"^\d\d?:\d\d", values_of(body, at))
    ]
    dated = [at for at in free if mostly(DATE_LIKE, values_of(body, at))]
    for tier in DATES[:-1]:
        if named := [at for at in free if keys and keys[at] in tier and at not in clocks]:
            return (only(named), *clocks)
    parts = [next((at for at in free if keys and keys[at] in names), None) for names in DATE_PARTS]
    if None not in parts[:2] and parts[1] not in dated:
        return tuple(at for at in parts if at is not None)
    # Long numbers may as well be ids or amounts, so under a header they need a name that says otherwise.
    hinted = [at for at in dated if keys and re.search("date|time|year", keys[at])]
    spelt = [at for at in dated if not mostly(r"^[\d.]+$(?<!\.\d\d\d\d)", values_of(body, at))]
    counted = [at for at in free if keys and keys[at] in DATES[-1]]
    if found := sorted({*spelt, *hinted, *counted}) or ([] if keys else dated):
        return (only(found), *clocks)
    if not keys and width == 3 and not begins_with(sheet, "%") and _is_clock(values_of(body, 2)):
        return (2,)
    raise NeedsOptionError(
        f"{sheet.name} has no date column that could be recognised",
        Remedy(("date",), "if one holds dates or period numbers, give it with {}"),
    )


def _is_clock(values: list[str]) -> bool:
    """Seconds from the start of a study are large and mostly rise from row to row; weights do neither."""
    if len(values) < 3 or not all(map(NUMBER.fullmatch, values)):
        return False
    numbers = [float(value) for value in values]
    rises = sum(after >= before for before, after in pairwise(numbers))
    return max(numbers) >= 1000 and rises >= 0.8 * (len(numbers) - 1)
