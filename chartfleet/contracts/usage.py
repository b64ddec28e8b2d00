"""What model calls used."""

import datetime as dt

from pydantic import Field

from chartfleet.contracts.base import Frozen


class Usage(Frozen):
    calls: int = 0
    input_tokens: int = 0
    """Cached tokens included."""
    cached_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
        )

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Budget(Frozen):
    """A cap at which work pauses. Money is in the currency of the operator's price table."""

    tokens: int | None = Field(None, gt=0, le=10**15)
    cost: float | None = Field(None, gt=0, allow_inf_nan=False)


class UsageRow(Frozen):
    """One line of a usage report. A key that the report is not grouped by is None."""

    entity_id: str
    patient_id: str | None = None
    model: str | None = None
    day: dt.date | None = None
    usage: Usage
    cost: float | None = None
    """None unless every call had a price."""
