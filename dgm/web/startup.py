"""What `dgm serve` does first, before its slow imports."""

import signal
import sys

from dgm.web.backend.helper_process import start_reader_early


def begin() -> None:
    # A container's first process ignores every signal that it has no handler for.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    start_reader_early()  # it loads its libraries while the server loads its own
