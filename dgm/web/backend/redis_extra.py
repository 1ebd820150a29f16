"""Celery and Redis are an extra, and slow to import, so they are loaded only when asked for."""

from typing import TYPE_CHECKING

from dgm.errors import InputError

if TYPE_CHECKING:
    from dgm.web.backend.celery_workers import CeleryWorkers


def load_celery_workers() -> "type[CeleryWorkers]":
    try:
        from dgm.web.backend.celery_workers import CeleryWorkers
    except ModuleNotFoundError as error:
        raise InputError(
            f"DGM_REDIS_URL and dgm worker need the extra named redis ({error.name} is missing); "
            'install it with pip install ".[redis]" in dgm\'s folder'
        ) from None
    return CeleryWorkers
