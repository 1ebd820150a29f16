"""Serving the app with Waitress, which runs on every system."""

import logging
import sys
import webbrowser

from dash import Dash
from waitress.server import create_server

from dgm.errors import InputError


def serve(app: Dash, host: str, port: int, *, open_browser: bool = False) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is normal
    try:
        server = create_server(app.server, host=host, port=port, threads=8, asyncore_use_poll=True)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot listen on {host}, port {port} ({error}); try another --port or --host"
        ) from None
    port = getattr(server, "effective_port", port)
    shown = "127.0.0.1" if host == "0.0.0.0" else f"[{host}]" if ":" in host else host
    address = f"http://{shown}:{port}/"
    print(f"dgm is serving {address} (Ctrl+C stops it)", file=sys.stderr, flush=True)
    if open_browser:
        webbrowser.open(address)
    server.run()
