"""Printing records as a table, or as JSON."""

import datetime as dt
from collections.abc import Sequence

from pydantic import BaseModel

from chartfleet_cli import display
from chartfleet_cli.output import console, plain, print_json


def print_records(name: str, records: Sequence[BaseModel], as_json: bool, /, **columns: str) -> None:
    """`columns` gives the heading of each field that the table shows. JSON has every field."""
    if as_json:
        return print_json({name: records})
    table = display.table(*columns.values())
    for record in records:
        table.add_row(*(plain(_cell(getattr(record, field))) for field in columns))
    return console().print(table)


def _cell(value: object) -> object:
    if isinstance(value, dt.datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}Z"
    return "" if value is None else value
