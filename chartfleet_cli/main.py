"""The entry point: mounts every module under `commands`, and turns errors into messages."""

import io
import pkgutil
import signal
import sys
from importlib import import_module

import typer

from chartfleet.contracts.errors import ChartfleetError, Unavailable
from chartfleet_cli import commands
from chartfleet_cli.output import say


def build() -> typer.Typer:
    app = typer.Typer(
        help="Fill forms and grade audit questions from a patient's chart, with a quote behind every answer.",
        no_args_is_help=True,
        add_completion=False,
        # A pretty traceback prints local variables, which may hold patient text.
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    # SIGTERM unwinds like Ctrl-C, so that a private fleet is stopped and its job is left ready to resume.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    # A shell's background jobs ignore SIGINT, which is also how a private fleet reports that it has died.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        build()()
    except ChartfleetError as error:
        say(f"chartfleet: {error}")
        sys.exit(1 if isinstance(error, Unavailable) else 2)
    except Exception as error:
        # Imported here, so that commands which need no database start without it.
        from sqlalchemy.exc import DBAPIError

        if not isinstance(error, DBAPIError):
            raise
        cause, *_ = str(error.orig).partition("\n")
        say(f"chartfleet: the database failed: {cause}")
        sys.exit(1)
