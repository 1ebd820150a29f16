"""Titles and credits, the same on the page and in every export."""

from collections.abc import Sequence

from dgm.analysis.estimates import Estimates

_ADVERBS = {"day": "daily", "week": "weekly", "month": "monthly", "quarter": "quarterly", "year": "yearly"}


def listed(names: Sequence[str], most: int = 3) -> str:
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} others"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def title(estimates: Estimates, actors: Sequence[int]) -> str:
    if not actors:
        return f"{estimates.origin.title}: when the network changed"
    return f"{listed([estimates.actors.names[actor] for actor in actors])}: sending and receiving over time"


def subtitle(estimates: Estimates, window: slice) -> str:
    timeline = estimates.timeline
    periods = range(timeline.count)[window]
    span = " to ".join(dict.fromkeys(timeline.briefly(period) for period in (periods[0], periods[-1])))
    return f"{estimates.origin.title}, {_ADVERBS[timeline.unit]}, {span}. Bands are 95% intervals."


def credit(estimates: Estimates) -> str:
    return f"Data: {estimates.origin.credit}. Method: W. F. Szewczyk."
