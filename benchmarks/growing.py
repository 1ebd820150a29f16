"""Adding the fiftieth file to a served folder, against reading all fifty; and a pick among many files."""

import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import duration, print_table
from dgm.analysis.history import EventLog
from dgm.events.loading import load
from dgm.events.reading.options import Options
from dgm.web.backend.result_store import ResultStore
from dgm.web.backend.review import review_files
from dgm.web.backend.served_files import ServedFiles
from dgm.web.backend.source_reader import SourceReader
from dgm.web.backend.tasks import log_task
from tests.support import Visitor, serving

FILES = 50
ROUNDS = 3


def write_week(folder, week, rows, actors, other_columns=0):
    random = np.random.default_rng(week)
    names = pl.Series([f"Actor {number}" for number in range(actors)])
    sides = {side: names[(actors * random.random(rows) ** 3).astype(int)] for side in ("source", "target")}
    others = {f"detail_{at}": names[random.integers(actors, size=rows)] for at in range(other_columns)}
    dates = np.datetime64("2010-01-04") + 7 * week + random.integers(7, size=rows)
    pl.DataFrame({"date": dates, **sides, **others}).write_csv(folder / f"week{week}.csv")


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def review(folder, store, versions=()):
    """All that a server's helper does, from the files to the stored events."""
    source = replace(ServedFiles([str(folder)], Options()).source(), versions=versions)
    with closing(SourceReader(store, source, folder.parent)) as source_reader:
        edition = review_files(source, source_reader)
    return edition.of(source)


def one_round(*shape):
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary) / "feed").mkdir()
        grown, fresh = (ResultStore(Path(temporary) / name, 10**10) for name in ("grown", "fresh"))
        for week in range(FILES - 1):
            write_week(folder, week, *shape)
        before = review(folder, grown)
        write_week(folder, FILES - 1, *shape)
        source, adding = timed(lambda: review(folder, grown, before.versions))
        _, whole = timed(lambda: review(folder, fresh))
        plain, unkept = timed(lambda: EventLog.of(load(folder, Options())))
        assert np.array_equal(grown.get(log_task(source).key).events.source, plain.events.source)
        return adding, whole, unkept


def compare(rows, actors, other_columns):
    adding, whole, unkept = np.min([one_round(rows, actors, other_columns) for _ in range(ROUNDS)], axis=0)
    shape = f"{rows:,} rows of {3 + other_columns} columns"
    return shape, duration(adding), duration(whole), f"{adding / whole:.0%}", duration(unkept)


def pick(files):
    """The same 20,000 events, whatever the number of files."""
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary) / "feed").mkdir()
        for week in range(1000):
            write_week(folder, week, 20, 50)
        if files == 1:
            table = pl.read_csv(paths := sorted(folder.iterdir()))
            for path in paths:
                path.unlink()
            table.write_csv(folder / "all.csv")
        with serving(folder, DGM_HOME=Path(temporary) / "home", seconds=180) as server:
            (visitor := Visitor(server.url)).page("?data=file-feed")
            times = []
            for number in range(200):
                began = time.perf_counter()
                visitor.page(f"?data=file-feed&actor=Actor {number % 50}")
                times.append(time.perf_counter() - began)
        return f"{files:,}", duration(np.median(times))


def main():
    cases = [(200, 2000, 1), (5000, 2000, 25), (20_000, 5000, 0), (20_000, 5000, 17), (100_000, 5000, 0)]
    header = [
        "each file",
        "adding the fiftieth",
        "reading all fifty",
        "share",
        "dgm.load, which keeps nothing",
    ]
    print_table(header, (compare(*case) for case in cases))
    print_table(["files", "a pick, at the server"], map(pick, (1, 1000)))
