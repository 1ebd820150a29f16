"""What a result was made from: the data, the settings and the version."""

import json
import math
from collections.abc import Collection
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from dgm.events.table import Origin
from dgm.settings import Settings, applies

VERSION = version("dgm")
Provenance = dict[str, Any]  # plain enough for JSON


def arguments_of(settings: Settings, names: Collection[str] | None = None) -> dict[str, Any]:
    """The settings that the method uses, or those named, as Python's functions take them."""
    values = asdict(settings) | {"types": list(settings.types)}
    if math.isinf(settings.threshold):
        values["threshold"] = None
    return {
        name: value
        for name, value in values.items()
        if applies(name, settings.method) and (names is None or name in names)
    }


def provenance(origin: Origin, settings: Settings, names: Collection[str] | None = None) -> Provenance:
    """`names` are the settings that shaped the result; by default, all that its method uses."""
    selection = origin.selection
    merges: dict[str, list[str]] = {}
    for name, members in selection.merge:
        merges.setdefault(name, []).extend(members)
    plain = {"level": origin.level, "merge": merges, "drop": list(selection.drop)}
    return {
        "dgm_version": VERSION,
        "data": origin.title,
        "credit": origin.credit,
        "selection": asdict(selection) | plain | {"undirected": not origin.directed},
        "settings": arguments_of(settings, names),
    }


def as_json(made_from: Provenance) -> str:
    return json.dumps(made_from, ensure_ascii=False)


def as_texts(made_from: Provenance) -> dict[str, str]:
    """For formats whose attributes cannot be nested."""
    return {name: value if isinstance(value, str) else as_json(value) for name, value in made_from.items()}
