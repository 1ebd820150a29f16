"""Seeing to it that nothing stays of an upload or a file that was deleted or abandoned."""

import logging
import threading
import time
from contextlib import suppress
from functools import cache

from flask import Flask

from dgm.errors import DataUnavailableError
from dgm.web.backend.service import Backend
from dgm.web.uploads import store
from dgm.web.uploads.records import Upload, content_hashes

_EVERY_SECONDS = 30
UNUSED_SECONDS = 60  # an earlier view that a page shows, while the new one is fitted, is used more often


def sweep(backend: Backend) -> None:
    store.remove_abandoned()
    for name in backend.store.data_sets():
        if store.was_removed(name):
            backend.store.forget(name)
        with suppress(DataUnavailableError):
            if upload := store.find(name):
                backend.forget_outdated(upload.served, _contents(upload), UNUSED_SECONDS)
    backend.store.tidy()


def _contents(upload: Upload) -> list[str]:
    """An earlier state that lacks only the latest files holds nothing that was removed."""
    files = [file.stored for file in (*upload.files, *store.waiting_files(upload))]
    return [*content_hashes(upload.files), *files]


def register(server: Flask, backend: Backend) -> None:
    def keep_sweeping() -> None:
        while True:
            try:
                sweep(backend)
            except OSError:
                logging.getLogger(__name__).exception("Old uploads could not be cleared away")
            time.sleep(_EVERY_SECONDS)

    @server.before_request  # not sooner, so that servers that fork can preload the app
    @cache
    def start_once() -> None:
        threading.Thread(target=keep_sweeping, daemon=True).start()
