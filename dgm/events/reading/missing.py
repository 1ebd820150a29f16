"""Which texts stand for no actor at all."""

import re
import string

from dgm.errors import Note
from dgm.events.reading.cells import NUMBER
from dgm.events.reading.layouts import MISSING_WORDS, SPREADSHEET_ERRORS, Layout
from dgm.events.reading.options import Options, Rule

_NEVER_NAMES = (*SPREADSHEET_ERRORS, "<NA>", "\\N")  # the last two are from pandas and databases
# These too may mean nobody: marks that people type, and Stata's .a to .z.
_MAYBE_NOBODY = (*MISSING_WORDS, "-", "--", "?", *(f".{letter}" for letter in string.ascii_lowercase))
_NUMERIC_ID = re.compile(NUMBER.pattern + r"(e\+\d\d)?")  # R writes 1e+05
_MISSING_CODE = re.compile(r"-([126-9]|66+|77+|88+|9+[789])(\.0+)?")


def missing_names(names: set[str], layout: Layout, options: Options) -> tuple[set[str], list[Note]]:
    """In a plain table NA may be Namibia, but not among numbers."""
    if not options.follows(Rule.MISSING):
        is_machine_coded = layout.coding or layout.list_separator  # their missing codes were always known
        return {"", *layout.missing} if is_machine_coded else {""}, []
    missing = {"", *layout.missing, *_NEVER_NAMES}
    words = names.intersection(_MAYBE_NOBODY) - missing
    negative = {name for name in names if name[:1] == "-" and NUMBER.fullmatch(name)}
    others = names - words - negative - missing
    codes = negative if others and all(map(_MISSING_CODE.fullmatch, negative)) else set()
    if others and all(map(_NUMERIC_ID.fullmatch, others)):
        codes, words = codes | words, set()
    notes = (
        [Note(f"{min(codes)!r} is taken for a missing actor, as it is unlike the others")] if codes else []
    )
    if words and any(len(name) > 2 for name in others):
        notes.append(Note(f"{min(words)!r} is read as an actor's name; if it means none, empty those cells"))
    return missing | codes, notes
