"""shift_date and days_between: the arithmetic that a model must not do."""

import datetime as dt
from typing import Any

from pydantic import Field

from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.tool import Arguments, Tool, ToolError


class Shift(Arguments):
    date: str = Field(description="YYYY-MM-DD.")
    days: int = Field(description="Negative for earlier.")


class Between(Arguments):
    start_date: str = Field(description="YYYY-MM-DD.")
    end_date: str = Field(description="YYYY-MM-DD.")


class ShiftDate(Tool[Shift]):
    name = "shift_date"
    description = "The date that lies a number of days after or before another."
    arguments = Shift

    def call(self, arguments: Shift, ctx: RunContext, shown: Shown) -> str:
        try:
            day = parsed(arguments.date) + dt.timedelta(days=arguments.days)
        except OverflowError:
            raise ToolError("that date is out of range.") from None
        return f"{day} ({day:%A})"


class DaysBetween(Tool[Between]):
    name = "days_between"
    description = "The number of days from one date to another, negative if the second is the earlier."
    arguments = Between

    def call(self, arguments: Between, ctx: RunContext, shown: Shown) -> str:
        return f"{(parsed(arguments.end_date) - parsed(arguments.start_date)).days} days"


DATE_TOOLS: tuple[Tool[Any], ...] = (ShiftDate(), DaysBetween())


def parsed(text: str) -> dt.date:
    try:
        return dt.date.fromisoformat(text.strip())
    except ValueError:
        raise ToolError("write each date as YYYY-MM-DD.") from None
