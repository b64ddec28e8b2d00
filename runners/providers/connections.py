"""Kept-alive connections for hundreds of calls at once."""

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from ssl import SSLContext
from typing import Any

import httpx2

from chartfleet.contracts.errors import BadInput

# The caller bounds a whole call with timeouts.call_s; this only ends one that nobody is timing.
TIMEOUT = httpx2.Timeout(3600, connect=10)
# Servers drop an idle connection after some time; closing first keeps that from looking like a reset.
KEEP_ALIVE_S = 30


def client_options() -> dict[str, Any]:
    """What every SDK client is built with. An SDK's own retries would bypass the limiter."""
    limits = httpx2.Limits(keepalive_expiry=KEEP_ALIVE_S)
    return {"http_client": httpx2.Client(verify=_tls(), limits=limits), "max_retries": 0, "timeout": TIMEOUT}


@cache
def _tls() -> SSLContext:
    return httpx2.create_ssl_context()


class Connections:
    """A stack of copies of one SDK client, each with a connection of its own.

    One shared pool would do, but it inspects every connection twice a call, so a call's cost grows with the
    number of calls in flight.
    """

    def __init__(self, client: Any) -> None:
        self._first = client
        self._idle = [client]
        self._finalize = weakref.finalize(self, _close, self._idle)

    @contextmanager
    def borrow(self) -> Iterator[Any]:
        try:
            client = self._idle.pop()
        except IndexError:
            client = self._first.copy(**client_options())
        try:
            yield client
        finally:
            self._idle.append(client)

    def close(self) -> None:
        self._finalize()


def _close(clients: list[Any]) -> None:
    for client in clients:
        client.close()


def address(variable: str) -> str | None:
    """The URL in an environment variable, if it holds one."""
    url = os.environ.get(variable, "").strip()
    with suppress(httpx2.InvalidURL):
        if not url or ((parsed := httpx2.URL(url)).scheme in ("http", "https") and parsed.host):
            return url or None
    raise BadInput(f"{variable} must be a URL that starts with http:// or https://.")


def secret(variable: str) -> str | None:
    """The key in an environment variable, without the line break that a secrets file often ends with."""
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{variable} holds a character that no key has. Copy the key again.")
    return key or None
