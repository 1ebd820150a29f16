"""Numbers, lists and sentences in plain English."""

import math
from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 3) -> str:
    """As "A, B and C", or past `most` names as "A, B and 4 others"."""
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} others"
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def sentence(message: str) -> str:
    """An error's message, for the page. A file name that begins it keeps its case."""
    if message.partition(" ")[0].isalpha():
        message = capitalised(message)
    return message if message.endswith((".", "?")) else f"{message}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    """Two significant figures or a whole number, never with an exponent."""
    if not 0 < value < 9.95:
        return f"{value:,.0f}"
    return f"{value:.{1 - math.floor(math.log10(float(f'{value:.2g}')))}f}"


def percent(share: float) -> str:
    return f"{number(100 * share)}%"


def quoted(text: str) -> str:
    """What a user typed, cut short if it is long."""
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"


def slug(name: str) -> str:
    """A name as links and options write it: verbal-conflict."""
    return "-".join(name.casefold().replace("_", " ").replace(",", " ").split())
