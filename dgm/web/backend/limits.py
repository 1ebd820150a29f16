"""What the operator allows the backend, from the environment."""

import os

from dgm import folders
from dgm.errors import InputError
from dgm.events.reading.options import megabytes
from dgm.web.backend.result_store import ResultStore


def open_store() -> ResultStore:
    return ResultStore(folders.home(), megabytes("DGM_CACHE_MB", 8192))


def seconds_per_task() -> float:
    try:
        return float(os.environ.get("DGM_FIT_SECONDS") or 900)
    except ValueError:
        raise InputError("DGM_FIT_SECONDS must be a number") from None


def helpers_per_lane() -> int:
    text = os.environ.get("DGM_WORKERS") or "1"
    if not text.isdecimal() or not int(text):
        raise InputError("DGM_WORKERS must be a whole number from 1")
    return int(text)
