import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from dgm.web.backend import result_files, result_store
from dgm.web.backend.result_store import ResultStore

ROWS = np.arange(600.0).reshape(100, 6)
CELL = np.dtype([("effect", "f8", 2), ("seen", "?")], align=True)


@pytest.fixture(autouse=True)
def _small(monkeypatch):
    monkeypatch.setattr(result_files, "LARGE_BYTES", 8)
    monkeypatch.setattr(result_files, "MAP_ABOVE_BYTES", 200)
    monkeypatch.setattr(result_files, "_BLOCK_BYTES", 350)


@pytest.fixture
def store(tmp_path):
    store = ResultStore(tmp_path, 30_000)
    assert store.write("data.key", {"rows": ROWS, "columns": ROWS.T})
    return store


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@given(st.lists(arrays.arrays(st.sampled_from(["f8", "i2", "?", "M8[s]", "U3"]), arrays.array_shapes())))
def test_arrays_come_back_as_the_same_real_arrays(tmp_path, originals):
    originals = [*originals, *(array.T for array in originals), np.ones((3, 5), CELL).T]
    assert ResultStore(tmp_path, 10**6).write("data.key", originals)
    for found, original in zip(ResultStore(tmp_path, 10**6).get("data.key"), originals, strict=True):
        assert type(found) is np.ndarray and found.flags.aligned
        np.testing.assert_array_equal(found, original, strict=True)


def test_large_arrays_are_mapped_with_each_row_in_one_piece(store):
    columns = store.get("data.key")["columns"]
    assert columns.flags.c_contiguous and not columns.flags.writeable and not columns.flags.owndata
    assert np.array_equal(columns[::2], ROWS.T[::2])
    assert np.array_equal(columns[columns > 300], ROWS.T[ROWS.T > 300])


def test_checksums_are_verified_once_while_a_result_is_open(store, monkeypatch):
    result = store.get("data.key")
    monkeypatch.setattr(result_files, "read", None)
    assert store.get("data.key") is result


@pytest.mark.parametrize("file", [0, 1])
def test_a_flipped_bit_is_noticed_and_can_be_written_over(store, tmp_path, file):
    path = sorted((tmp_path / "cache/data.key").iterdir())[file]
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert store.get("data.key") is None
    assert store.write("data.key", ROWS) and np.array_equal(store.get("data.key"), ROWS)


def test_a_file_that_is_cut_while_it_is_mapped_is_not_touched_again(store, tmp_path):
    store.get("data.key")
    os.truncate(tmp_path / "cache/data.key/arrays", 100)
    assert store.get("data.key") is None


def test_the_folder_stays_within_its_bytes_and_keeps_what_is_used(store, tmp_path):
    for number in range(20):
        assert store.write(f"data.{number}", ROWS)
        os.utime(tmp_path / f"cache/data.{number}", (number, number))
        store.get("data.key")
        assert bytes_in(tmp_path) <= 30_000
    assert store.get("data.0") is None
    assert np.array_equal(store.get("data.19"), ROWS)
    assert ResultStore(tmp_path, 30_000).get("data.key")


def test_a_file_that_cannot_be_deleted_stays_whole_and_still_counts(store, tmp_path, monkeypatch):
    unlink = Path.unlink

    def as_on_windows(path, **options):
        if path == tmp_path / "cache/data.key/arrays":
            raise PermissionError
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    for number in range(8):
        assert store.write(f"data.{number}", ROWS) and bytes_in(tmp_path) <= 30_000
    assert not store.write("data.large", np.zeros(3000))
    assert np.array_equal(store.get("data.key")["rows"], ROWS)


def test_a_result_too_large_is_refused_and_evicts_nothing(store):
    assert not store.write("data.large", np.zeros(4000))
    assert store.get("data.key")


def test_a_deleted_folder_is_made_again(store, tmp_path):
    shutil.rmtree(tmp_path)
    assert store.write("data.other", ROWS) and np.array_equal(store.get("data.other"), ROWS)


def test_a_forbidden_record_is_a_miss_at_once(store, monkeypatch):
    """Root may read anything, so the refusal is imitated."""

    def forbidden(path, *_):
        raise PermissionError

    monkeypatch.setattr(os, "access", lambda path, _: path.name == "arrays")
    monkeypatch.setattr("cachelib.file.open", forbidden, raising=False)
    monkeypatch.setattr("cachelib.file.sleep", lambda _: pytest.fail("it waited"))
    assert store.get("data.key") is None


def test_results_in_memory_are_bounded_once_they_are_out_of_use(store, monkeypatch):
    for number in range(20):
        store.hold(f"data.{number}", number)
    assert [store.get(f"data.{number}") for number in range(20)] == list(range(20))
    later = time.monotonic() + 60
    monkeypatch.setattr(result_store.time, "monotonic", lambda: later)
    store.hold("data.20", 20)
    assert sum(store.get(f"data.{number}") is not None for number in range(21)) == 12


def test_tidying_clears_what_a_killed_process_left_and_spares_work_in_hand(store, tmp_path):
    with store.working_on("data.live", pytest.fail) as scratch:
        for left in ("work/data.dead.scratch", "cache/data.dead.draft"):
            (tmp_path / left).mkdir()
        (tmp_path / "work/data.dead.lock").touch()
        store.tidy()
        assert scratch.exists() and not list(tmp_path.rglob("data.dead*"))
    assert [path.name for path in tmp_path.glob("*/*")] == ["data.key"]
