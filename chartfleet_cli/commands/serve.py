"""The command that serves the HTTP API and the review page."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    host: Annotated[
        str, typer.Option("--host", "--address", help="Beyond loopback, put TLS in front.")
    ] = "127.0.0.1",
) -> None:
    """Serve the HTTP API and the review page. With no CHARTFLEET_BROKER_URL, it runs a private fleet too."""
    from chartfleet.web import server
    from chartfleet_cli.fleet import connected

    server.require_extra()
    with connected() as client:
        server.serve(client, host, port)
