"""From the actor codes of political event data to actors with readable names."""

import csv
from functools import cache

import pycountry

from dgm.events.actors import Actor
from dgm.folders import TABLES

LEVELS = ("country", "code")

_ROLES = {
    "BUS": "business",
    "COP": "police",
    "CVL": "civilians",
    "EDU": "students",
    "ELI": "elites",
    "EXE": "executive",
    "GOV": "government",
    "GRP": "groups",
    "JUD": "courts",
    "LEG": "legislature",
    "MED": "media",
    "MIL": "military",
    "OPP": "opposition",
    "PLC": "police",
    "POL": "politicians",
    "REB": "rebels",
    "REF": "refugees",
    "SPY": "intelligence",
}


def weis_actor(code: str, level: str) -> Actor:
    """The longest listed code that `code` begins with decides its country."""
    table = _table("weis_codes.csv")
    stem = next((code[:n] for n in range(len(code), 1, -1) if code[:n] in table), code[:3])
    row = table.get(stem, {"actor": stem, "name": stem})
    return _at_level(_named(row["actor"], row["name"]), code, stem, level)


def cameo_actor(code: str, level: str) -> Actor:
    """The first three characters decide the country: ISO 3166, with a few codes of CAMEO's own."""
    table = _table("cameo_codes.csv")
    if level == "code":
        stem = next((code[:n] for n in range(len(code), 3, -3) if code[:n] in table), code[:3])
    else:
        stem = code[:3]
    if stem in table:
        whole = _named(table[stem]["actor"], table[stem]["name"])
    elif country := pycountry.countries.get(alpha_3=stem):
        whole = _named(stem, getattr(country, "common_name", country.name), country.name)
    else:
        whole = Actor(stem, stem)
    return _at_level(whole, code, stem, level)


def _at_level(whole: Actor, code: str, stem: str, level: str) -> Actor:
    if level == "country":
        return whole
    rest = code[len(stem) :]
    parts = [rest[at : at + 3] for at in range(0, len(rest), 3)]
    role = " ".join(_ROLES.get(part, part) for part in parts)
    name = f"{whole.name}: {role}" if role else whole.name
    # Two spellings of one country are two actors at this level, and must not look alike.
    return Actor(code, name if stem == whole.code else f"{name} ({code})", whole.aliases)


def _named(code: str, name: str, *other_names: str) -> Actor:
    return Actor(code, name, (*(other for other in other_names if other != name), *aliases_of(name)))


def aliases_of(name: str) -> tuple[str, ...]:
    row = _table("aliases.csv").get(name)
    return tuple(row["aliases"].split(";")) if row else ()


@cache
def _table(file: str) -> dict[str, dict[str, str]]:
    """Rows by their first column."""
    with (TABLES / file).open(encoding="utf-8", newline="") as lines:
        return {next(iter(row.values())): row for row in csv.DictReader(lines)}
