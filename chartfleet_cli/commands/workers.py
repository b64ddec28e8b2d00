"""Commands that run the fleet's long-lived processes."""

import ipaddress
import os
import signal
import subprocess
import sys
from enum import StrEnum
from typing import Annotated

import typer

from chartfleet.contracts.errors import BadInput
from chartfleet_cli import role as roles
from chartfleet_cli.output import say

app = typer.Typer()


class Role(StrEnum):
    ITEMS = "items"
    CONTROL = "control"


@app.command()
def worker(
    role: Annotated[
        Role | None, typer.Option(help="items (gevent: model calls) or control (prefork). Default: both.")
    ] = None,
) -> None:
    """Run workers, with the reconciler. SIGTERM lets items finish, or hands them back."""
    from chartfleet_cli.fleet import fetch_models
    from settings.celery import broker_url
    from settings.environment import Settings

    settings = Settings.load()
    broker_url(settings)
    fetch_models(settings)
    if role:
        os.execv(sys.executable, roles.command(role))
    children = [subprocess.Popen(roles.command(each, "tied"), stdin=subprocess.PIPE) for each in Role]

    def stop(*_: object) -> None:
        for child in children:
            child.terminate()

    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGINT, stop)
    # Half a worker is no use: if one role ends, so does the other, and whatever supervises us starts both anew.
    os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
    stop()
    statuses = [child.wait() for child in children]
    raise typer.Exit(max(status if status >= 0 else int(status != -signal.SIGTERM) for status in statuses))


@app.command()
def flower(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 5555,
    address: Annotated[
        str, typer.Option(help="Any but loopback needs FLOWER_BASIC_AUTH=user:password.")
    ] = "127.0.0.1",
) -> None:
    """Run Flower. It shows ids and outcomes, never patient text."""
    from settings.celery import broker_url
    from settings.environment import Settings

    broker_url(Settings.load())
    if not (_is_loopback(address) or os.environ.get("FLOWER_BASIC_AUTH") or os.environ.get("FLOWER_AUTH")):
        raise BadInput(
            f"Flower can stop workers: to serve it on {address}, set FLOWER_BASIC_AUTH=user:password"
        )
    say(f"Flower is at http://{address}:{port}/")
    os.execv(sys.executable, roles.command("flower", "free", address, str(port)))


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"
