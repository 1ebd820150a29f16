"""Which columns of a plain table hold the two actors."""

from dgm.errors import Remedy
from dgm.events.reading.cells import values_of
from dgm.events.reading.headers import find_header, listing
from dgm.events.reading.options import NeedsOptionError, Options
from dgm.events.reading.sheets import Row, Sheet
from dgm.events.reading.usual_names import SIDE_SUFFIXES, SIDES


def actor_columns(
    sheet: Sheet,
    keys: list[str],
    body: list[Row],
    width: int,
    dates: tuple[int, ...],
    source: int | None,
    target: int | None,
) -> tuple[int, int, bool]:
    if source is not None and target is not None:
        return source, target, False
    pairs = {
        (one, other)
        for first, second in SIDES
        for suffix in SIDE_SUFFIXES
        for one, one_key in enumerate(keys)
        if one_key == first + suffix
        for other, other_key in enumerate(keys)
        if other_key == second + suffix
        and source in (None, one)
        and target in (None, other)
        and not {one, other} & set(dates)
    }
    if len(pairs) == 1:
        return *pairs.pop(), False
    rest = [at for at in range(width) if at not in (*dates, source, target) and values_of(body, at)]
    if len(rest) == 1 and (source, target) != (None, None):
        return rest[0] if source is None else source, rest[0] if target is None else target, False
    if not keys and len(rest) == 2 and source is target is None:
        return rest[0], rest[1], True
    raise NeedsOptionError(
        f"{sheet.name}: it is not clear which columns hold the two actors "
        f"(it has {listing(sheet.head[0] if sheet.named else find_header(sheet, Options()), width)})",
        Remedy(("source", "target"), "choose with {}"),
    )
