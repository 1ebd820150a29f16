"""Who changed, when and against whom, from counts of events."""

import warnings
from typing import TYPE_CHECKING

from dgm.api.arguments import Names, data_frame, settings_for, several
from dgm.errors import DgmWarning
from dgm.events.table import Events
from dgm.outputs import counts
from dgm.outputs.provenance import provenance
from dgm.parameters import Parameter, whole_number
from dgm.settings import GRAPH_SETTINGS

if TYPE_CHECKING:
    import pandas as pd

_TOP = Parameter("How many to list.", whole_number(1))


def trends(
    events: Events,
    actors: Names,
    partner: str | None = None,
    *,
    by_class: bool = False,
    period: str | float | None = None,
    types: Names = (),
) -> "pd.DataFrame":
    """Follow the events that actors sent and received each period, with their level and its 95% band.

    Args:
        events: From `dgm.load`.
        actors: One or several, by code or name.
        partner: Count only the events with this actor.
        by_class: Follow a pair's conflict and cooperation apart, as the page does.
        period: The length of a period, as in `fit`.
        types: Use only events of these classes or categories.
    """
    settings = settings_for(events, locals())
    table = counts.trends(events, settings, several(actors), _named(partner), by_class=by_class)
    return data_frame(table, provenance(events.origin, settings, GRAPH_SETTINGS))


def changes(
    events: Events,
    actors: Names = (),
    partner: str | None = None,
    *,
    top: int | None = None,
    period: str | float | None = None,
    types: Names = (),
) -> "pd.DataFrame":
    """List the turning points, spikes and dips of actors and of pairs, largest first.

    Args:
        events: From `dgm.load`.
        actors: Only those of these actors and their pairs, by code or name.
        partner: Only those between the one actor and this one.
        top: How many to list; by default, all.
        period: The length of a period, as in `fit`.
        types: Use only events of these classes or categories.
    """
    settings = settings_for(events, locals())
    most = _TOP.read("top", _TOP.texts(top))
    table, notes = counts.changes(events, settings, several(actors), _named(partner), most)
    for note in notes:
        warnings.warn(note.worded(), DgmWarning, stacklevel=2)
    return data_frame(table, provenance(events.origin, settings, GRAPH_SETTINGS))


def _named(partner: object) -> str | None:
    """In data with numbered actors, a number is a name."""
    return None if partner is None else str(partner)
