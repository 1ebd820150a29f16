"""The slow lanes for several servers: Celery carries a job's key to a worker, and the board is in Redis.

A worker's threads each attend a job with a helper process, just as a server's own do.
"""

import copy
import queue
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import redis
from celery import Celery
from flask_caching.backends import RedisCache
from kombu.exceptions import KombuError
from redis.backoff import NoBackoff
from redis.retry import Retry

from dgm.errors import InputError
from dgm.web.backend import limits
from dgm.web.backend.helper_process import FITTING_CODE, Helper
from dgm.web.backend.job_board import WANTED_SECONDS, JobBoard
from dgm.web.backend.tasks import Task
from dgm.web.backend.work import attend

_TASK = "dgm.work"
_TIMEOUTS: dict[str, Any] = {"socket_connect_timeout": 1, "socket_timeout": 3}
_OUTAGE_SECONDS = 2  # Redis is left alone this long after a failure, to spare every request its time-out


class CeleryWorkers:
    def __init__(self, url: str) -> None:
        try:
            client = redis.Redis.from_url(url, retry=Retry(NoBackoff(), 1), **_TIMEOUTS)
        except ValueError:  # whose message may hold the password
            raise InputError("DGM_REDIS_URL must be a redis://, rediss:// or unix:// address") from None
        self._board = JobBoard(RedisCache(client, key_prefix="dgm:"))
        self._celery = Celery("dgm", broker=broker_url(url), set_as_current=False)
        self._celery.conf.update(task_ignore_result=True, task_publish_retry=False)
        self._away_until = 0.0

    def ask(self, task: Task[Any], lane: str) -> tuple[bool, float | None]:
        """Whether the workers have the job in hand, and how much of it is done.

        If not, Redis is away or they have finished, and what the store then lacks the server must compute.
        """
        if time.monotonic() < self._away_until:
            return False, None
        with self._tolerating_outage():
            if self._board.has_succeeded(task.key):
                return False, None
            self._board.want(task)
            if self._board.needs_sending(task.key):
                self._send(task.key, lane)
            return True, self._board.share(task.key)
        return False, None

    def cancel(self, key: str) -> None:
        with self._tolerating_outage():
            self._board.cancel(key)

    def be_one(self, lanes: Sequence[str], concurrency: int) -> None:
        """Work on these lanes until stopped."""
        store = limits.open_store()
        idle: queue.LifoQueue[Helper] = queue.LifoQueue()
        helpers = [Helper(FITTING_CODE) for _ in range(concurrency)]
        for helper in helpers:
            idle.put(helper)

        def work(key: str) -> None:
            helper = idle.get()
            try:
                with self._tolerating_outage():
                    attend(key, self._board, copy.copy(store), helper)  # a copy keeps nothing open afterwards
            finally:
                idle.put(helper)

        self._celery.task(name=_TASK, shared=False)(work)
        self._celery.conf.update(
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
        )
        queues = ",".join(f"dgm-{lane}" for lane in lanes)
        options = f"--pool threads --concurrency {concurrency} --queues {queues} --loglevel INFO"
        alone = "--without-gossip --without-mingle --without-heartbeat"
        try:
            helpers[-1].start()  # the first to be taken
            self._celery.worker_main(f"worker {options} {alone}".split())
        finally:  # or the interpreter would wait for them for ever
            for helper in helpers:
                helper.stop()

    def _send(self, key: str, lane: str) -> None:
        with self._celery.connection_for_write(transport_options={"max_retries": 0, **_TIMEOUTS}) as broker:
            self._celery.send_task(
                _TASK, [key], queue=f"dgm-{lane}", expires=4 * WANTED_SECONDS, connection=broker
            )

    @contextmanager
    def _tolerating_outage(self) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, KombuError, OSError):
            self._away_until = time.monotonic() + _OUTAGE_SECONDS


def broker_url(url: str) -> str:
    """The address that redis-py understands, as Kombu must be told it to reach the same place as safely."""
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    scheme, path, database = parts.scheme, parts.path, query.pop("db", None)
    if scheme == "unix":
        scheme, query["virtual_host"] = "redis+socket", database or "0"
    elif database:
        path = f"/{database}"
    if scheme == "rediss":  # Kombu checks no certificate unless it is told to
        query = {"ssl_cert_reqs": "required"} | query
    return f"{scheme}://{parts.netloc}{path}?{urlencode(query)}".removesuffix("?")
