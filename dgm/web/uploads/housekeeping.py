"""Seeing to it that nothing stays of an upload that was deleted or abandoned, whatever was in the way."""

import logging
import threading
import time
from functools import cache

from flask import Flask

from dgm.web.backend.service import Backend
from dgm.web.uploads import store

_EVERY_SECONDS = 30


def sweep(backend: Backend) -> None:
    store.remove_abandoned()
    for name in filter(store.was_removed, backend.store.data_sets()):
        backend.store.forget(name)
    backend.store.tidy()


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
