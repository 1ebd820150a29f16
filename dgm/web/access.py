"""Who may reach the server, and whether they may upload."""

import ipaddress
import os
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Flask, abort, has_request_context, request

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")


@dataclass(frozen=True)
class Access:
    hosts: tuple[str, ...] = ()  # none: any
    uploads: bool | None = False  # None: for this computer's own browser only

    @classmethod
    def under_another_server(cls) -> "Access":
        """Nothing is known of who can connect, so uploads wait for the operator."""
        return cls(_named_hosts(()), os.environ.get("DGM_UPLOADS", "").lower() in ("1", "true", "yes", "on"))

    @classmethod
    def listening_on(cls, address: str, hosts: Sequence[str], uploads: bool | None) -> "Access":
        named = _named_hosts(hosts)
        if not is_loopback(address):
            return cls(named, bool(uploads))
        # Checking the name keeps other sites from reaching this server through the user's browser.
        # Any further name means that a proxy lets other people in.
        return cls((*_LOOPBACK_NAMES, address, *named), bool(uploads) if named else uploads)

    @property
    def allows_uploads(self) -> bool:
        if self.uploads is None:
            return not (has_request_context() and any(name in request.headers for name in _PROXY_HEADERS))
        return self.uploads

    def install(self, server: Flask) -> None:
        # Not Flask's TRUSTED_HOSTS, which cannot list an IPv6 address.
        @server.before_request
        def check_host() -> None:
            if self.hosts and urlsplit(f"//{request.host}").hostname not in self.hosts:
                abort(
                    400, "This host name is not allowed. The server's operator can add it with --allow-host."
                )


def came_by_https() -> bool:
    """To this server or, by its word, to a proxy. A false claim only makes the sender's cookie stricter."""
    first_hop = request.headers.get("X-Forwarded-Proto", "").partition(",")[0].strip().lower()
    forwarded = request.headers.get("Forwarded", "").lower().replace('"', "")
    return request.is_secure or first_hop == "https" or "proto=https" in forwarded


def _named_hosts(given: Sequence[str]) -> tuple[str, ...]:
    named = [*given, *os.environ.get("DGM_ALLOWED_HOSTS", "").replace(",", " ").split()]
    return (*map(str.lower, named), *_LOOPBACK_NAMES) if named else ()  # health checks come by these


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address.lower() == "localhost"
