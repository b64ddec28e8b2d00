"""The entry point: mounts every module under `commands`, and turns errors into messages."""

import pkgutil
import sys
from importlib import import_module

import typer

from chartfleet.contracts.errors import ChartfleetError
from chartfleet_cli import commands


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
    try:
        build()()
    except ChartfleetError as error:
        print(f"chartfleet: {error}", file=sys.stderr)
        sys.exit(2)
