import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgm.web.backend.caches import DiskCache
from dgm.web.backend.shelf import LostSliceError, Shelf

ROWS = np.arange(600.0).reshape(100, 6)


def shelf_at(folder, max_bytes=10**6):
    return Shelf(DiskCache(folder, max_bytes), slice_bytes=350)


@pytest.fixture
def stored(tmp_path):
    shelf_at(tmp_path).put("key", {"rows": ROWS, "columns": ROWS.T})
    return shelf_at(tmp_path)


bound = st.none() | st.integers(-110, 110)


@given(
    index=st.integers(-100, 99) | st.builds(slice, bound, bound) | st.lists(st.integers(0, 99), max_size=5)
)
def test_slices_read_like_the_array(stored, index):
    assert np.array_equal(stored.get("key")["rows"][index], ROWS[index])


def test_only_the_rows_asked_for_are_read(stored, monkeypatch):
    result, read, get = stored.get("key"), [], stored.cache.get
    monkeypatch.setattr(stored.cache, "get", lambda key: read.append(key) or get(key))
    assert np.array_equal(result["columns"][4], ROWS[:, 4])
    assert len(read) == 1


def test_a_flipped_bit_is_noticed(stored, tmp_path):
    result = stored.get("key")
    for path in tmp_path.iterdir():
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)
    assert shelf_at(tmp_path).get("key") is None
    with pytest.raises(LostSliceError):
        result["rows"][0]
    assert stored.get("key") is None


def test_the_folder_stays_within_its_bytes(tmp_path):
    shelf = shelf_at(tmp_path, max_bytes=30_000)
    for number in range(20):
        shelf.put(f"key{number}", ROWS)
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 30_000
    assert shelf.get("key0") is None
    assert np.array_equal(shelf.get("key19")[:], ROWS)


def test_a_result_too_large_to_store_is_still_served(tmp_path):
    shelf = shelf_at(tmp_path, max_bytes=100)
    shelf.put("key", ROWS)
    assert np.array_equal(shelf.get("key"), ROWS)
    assert not list(tmp_path.iterdir())
