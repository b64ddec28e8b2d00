"""Running the application."""

import socket
import sys
from importlib.util import find_spec

from chartfleet import logs
from chartfleet.client import Client
from chartfleet.contracts.errors import MissingExtra, Unavailable
from chartfleet.environment import SharedSettings

DRAIN_S = 5
"""How long a stopping server waits for requests. An event stream would otherwise hold it for ever."""


def require_extra() -> None:
    if not all(map(find_spec, ("fastapi", "python_multipart", "uvicorn"))):
        raise MissingExtra("web", "Serving HTTP")


def serve(client: Client, host: str, port: int) -> None:
    """Serve until SIGINT or SIGTERM, which is then raised again."""
    require_extra()
    import uvicorn

    from chartfleet.web.app import create_app

    logs.configure(SharedSettings.load().log_level)
    config = uvicorn.Config(
        create_app(client),
        # The guard logs each request by its route's pattern: a path may hold a patient's id.
        access_log=False,
        log_config=None,
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=DRAIN_S,
    )
    with _listen(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        print(f"Serving at http://{name}:{listener.getsockname()[1]}/ (Ctrl-C stops it)", file=sys.stderr)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Unavailable(f"cannot listen on {host} port {port}: {error.strerror}") from None
    # asyncio sets this only on sockets of its own making. Without it each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
