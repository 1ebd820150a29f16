"""The field's file layouts, declared. A column is a name, or a number from 1 where there is no header."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Layout:
    name: str
    date: str | int
    levels: dict[str, tuple[str | int, str | int]]  # source and target; the first level is the default
    type: str | int | None = None
    coding: str | None = None  # of the type: cameo, or keds where the codes must tell WEIS from CAMEO
    coded_actors: bool = False
    directed: bool = True
    missing: tuple[str, ...] = ()
    date_format: str | None = None
    comment_source: str | None = None
    # Without a header, a layout is known by its rows: their widths, and patterns for some cells.
    widths: tuple[int, ...] = ()
    patterns: tuple[tuple[int, str], ...] = ()
    comment_sign: str = ""  # with which its first lines must begin


_DAY = r"[12]\d{7}"
_NUMBER = r"[+-]?[\d.]+(e\+?\d+)?"

LAYOUTS = (
    Layout(
        name="ICEWS",
        date="event date",
        levels={"country": ("source country", "target country"), "name": ("source name", "target name")},
        type="cameo code",
        coding="cameo",
        missing=("NA", "NULL"),
    ),
    Layout(
        name="POLECAT",
        date="event date",
        levels={"country": ("actor country", "recipient country"), "name": ("actor name", "recipient name")},
        type="event type",
        missing=("None",),
    ),
    Layout(
        name="ACLED",
        date="event date",
        levels={"name": ("actor1", "actor2")},
        type="event type",
        directed=False,
    ),
    Layout(name="UCDP GED", date="date start", levels={"name": ("side a", "side b")}, directed=False),
    Layout(
        name="GDELT",
        date="sqldate",
        levels={
            "country": ("actor1 country code", "actor2 country code"),
            "code": ("actor1 code", "actor2 code"),
        },
        type="event code",
        coding="cameo",
        coded_actors=True,
    ),
    Layout(
        name="GDELT",
        date=2,
        levels={"country": (8, 18), "code": (6, 16)},
        type=27,
        coding="cameo",
        coded_actors=True,
        widths=(57, 58, 61),
        patterns=((1, r"\d+"), (2, _DAY)),
    ),
    Layout(
        name="Phoenix",
        date=2,
        levels={"country": (7, 11), "code": (6, 10)},
        type=14,
        coding="cameo",
        coded_actors=True,
        widths=(26, 27),
        patterns=((2, _DAY), (3, r"\d{4}")),
    ),
    Layout(
        name="KEDS",
        date=1,
        levels={"country": (2, 3), "code": (2, 3)},
        type=4,
        coding="keds",
        coded_actors=True,
        comment_source="DOC",
        missing=("---", "***"),
        date_format="yymmdd",
        patterns=(
            (1, r"\d{3,6}|" + _DAY),
            (2, r"[A-Z*-][A-Z\d*_~-]+"),
            (3, r"[A-Z*-][A-Z\d*_~-]+"),
            (4, r"\d{3,4}\W*|---"),
        ),
    ),
    Layout(
        name="KONECT",
        date=4,
        levels={"name": (1, 2)},
        widths=(4,),
        patterns=((1, r"\d+"), (2, r"\d+"), (3, _NUMBER), (4, _NUMBER)),
        comment_sign="%",
    ),
)

PLAIN = Layout(name="plain table", date=0, levels={"name": (0, 0)})
