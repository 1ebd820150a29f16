"""What the tests of reading look at."""

from pathlib import Path

MISREAD = Path(__file__).parent / "misread"


def rows_of(events):
    """Date, source and target, as text."""
    if events.is_dated:
        unit = "s" if events.resolution == "s" else "D"
        times = [str(time).replace("T", " ") for time in events.time.astype(f"datetime64[{unit}]")]
    else:
        times = [f"{time:.15g}" for time in events.time]
    codes = events.actors.codes
    return [
        (time, codes[a], codes[b]) for time, a, b in zip(times, events.source, events.target, strict=True)
    ]


def pairs_of(events):
    return [f"{source}>{target}" for _, source, target in rows_of(events)]


def said(events):
    return " ".join(events.worded_notes())
