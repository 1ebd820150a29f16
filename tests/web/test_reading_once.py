"""Reading through the pieces that are kept gives exactly what reading every file afresh does."""

import gzip
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dgm.analysis.history import EventLog
from dgm.errors import InputError
from dgm.events.loading import load_files
from dgm.events.reading.containers import find_files
from dgm.events.reading.options import Options
from dgm.events.reading.pieces import PieceReader
from dgm.web.backend.result_store import ResultStore
from dgm.web.backend.review import review_files
from dgm.web.backend.source_reader import SourceReader
from dgm.web.backend.tasks import Source
from tests.feeds import week, write_weeks
from tests.support import ROOT

NAMES = ["United States", "united states", "UNITED STATES ", "Iran", "IRAN", "Iraq", "Côte d'Ivoire", "X", ""]


def everything(read):
    try:
        events = read().events
    except InputError as error:
        return str(error)
    codes, kinds = np.array(events.actors.codes), [*events.kinds, None]
    return {
        "rows": [events.time.tolist(), codes[events.source].tolist(), codes[events.target].tolist()],
        "kinds": [kinds[at] for at in events.kind],
        "weight": events.weight is not None and events.weight.tolist(),
        "actors": [events.actors.label(at) for at in range(len(codes))],
        "origin": events.origin,
    }


def through_pieces(home, files, options):
    source = Source("feed", "", options, tuple(files))
    with closing(SourceReader(ResultStore(home, 10**9), source, home.parent)) as source_reader:
        return source_reader.read(source)


def assert_same(home, files, options):
    afresh = everything(lambda: EventLog.of(load_files(files, options)))
    assert everything(lambda: through_pieces(home, files, options)) == afresh


def stretch(first, count, columns, spelling):
    """Rows of one long log. Early in a month, its dates do not show whether the day comes first."""
    lines = [",".join(columns)]
    for number in range(first, first + count):
        random = np.random.default_rng(number)
        date = (np.datetime64("2024-01-01") + number // 2).item()
        source, target = random.choice(NAMES, 2)
        cells = {
            "date": date.strftime(spelling),
            "source": source,
            "target": target,
            "event_id": 500 + number,
        }
        cells |= {"type": random.choice(["call", "Call", "mail"]), "weight": random.integers(1, 4)}
        lines.append(",".join(str(cells[name]) for name in columns))
    return "\n".join(lines).encode() + b"\n"


@settings(max_examples=30, deadline=None)
@given(
    extra=st.lists(st.sampled_from(["event_id", "type", "weight"]), unique=True),
    spelling=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d/%m/%Y", "%m/%d/%Y"]),
    steps=st.lists(
        st.tuples(
            st.sampled_from(["a.csv", "b.csv", "c.csv", "d.csv.gz", "more/a.csv"]),
            st.sampled_from([0, 10, 20, 62]),
            st.sampled_from([0, 10, 10, 25]),  # none removes the file
            st.booleans(),
        ),
        min_size=3,
        max_size=6,
    ),
    options=st.sampled_from([Options(), Options(), Options(until="2024-01-20", busiest=3)]),
)
def test_any_history_of_files_gives_what_reading_afresh_does(extra, spelling, steps, options):
    with tempfile.TemporaryDirectory() as folder:
        (feed := Path(folder) / "feed").joinpath("more").mkdir(parents=True)
        for name, first, count, is_plain in steps:
            columns = ["date", "source", "target", *(extra[:1] if is_plain else extra)]
            content = stretch(first, count, columns, spelling)
            (feed / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
            if not count:
                (feed / name).unlink()
            if list(feed.rglob("*.csv*")):
                assert_same(Path(folder) / "home", find_files([feed]), options)


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/events/[am]*/*")), ids=lambda path: path.name)
def test_every_awkward_file_is_read_alike_from_what_was_kept(path, tmp_path):
    everything(lambda: through_pieces(tmp_path, find_files([path]), Options()))
    assert_same(tmp_path, find_files([path]), Options())


def test_each_file_is_read_once(tmp_path, monkeypatch):
    read, names = PieceReader.read, []

    def counting(reader, file, *arguments, **named):
        names.append(file.name)
        return read(reader, file, *arguments, **named)

    monkeypatch.setattr(PieceReader, "read", counting)
    for weeks, options in (([0, 1], Options()), ([2], Options()), ([1], Options(until="2024-01-09"))):
        through_pieces(tmp_path, find_files([write_weeks(tmp_path / "feed", weeks)]), options)
    assert names == ["week0.csv", "week1.csv", "week2.csv"]


def test_a_log_that_is_written_to_while_it_is_read_is_read_from_a_copy(tmp_path, monkeypatch):
    read, log = PieceReader.read, write_weeks(tmp_path / "feed", [0]) / "week0.csv"

    def meanwhile_growing(*arguments, **named):
        with log.open("a") as file:
            file.write(week(1).partition("\n")[2])
        return read(*arguments, **named)

    monkeypatch.setattr(PieceReader, "read", meanwhile_growing)
    source = Source("feed", "", Options(), tuple(find_files([log])), place=str(log))
    with closing(SourceReader(ResultStore(tmp_path, 10**9), source, tmp_path)) as source_reader:
        edition = review_files(source, source_reader)
        assert (source_reader.read(edition.of(source)).events.total, edition.faults) == (2 * 70, ())
