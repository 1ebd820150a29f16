"""An invented feed, with a file for each week from Monday 1 January 2024."""

import numpy as np


def week(number, rows=70, days=7):
    random = np.random.default_rng(number)
    dates = np.datetime64("2024-01-01") + 7 * number + np.arange(rows) % days
    pairs = random.integers(8, size=(rows, 2))
    lines = [f"A{source},A{target},{date}\n" for date, (source, target) in zip(dates, pairs, strict=True)]
    return "source,target,date\n" + "".join(lines)


def write_weeks(folder, numbers):
    folder.mkdir(exist_ok=True)
    for number in numbers:
        (folder / f"week{number}.csv").write_text(week(number))
    return folder
