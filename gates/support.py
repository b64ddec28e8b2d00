"""The value-support gate: a number or date must be in the words that are cited for it."""

from collections.abc import Sequence
from datetime import date

from chartfleet.contracts.config import Gates
from chartfleet.contracts.evidence import Citation
from chartfleet.contracts.flags import Flag, Reason
from gates.dates import dates_in
from gates.numbers import numbers_in
from gates.outcome import Outcome


def check_support(values: Sequence[float | date], citations: Sequence[Citation], config: Gates) -> Outcome:
    if not config.value_support:
        return Outcome()
    missing = [str(value) for value in values if not any(_states(cited.quote, value) for cited in citations)]
    if not missing:
        return Outcome()
    return Outcome(Flag(reason=Reason.VALUE_NOT_SUPPORTED, detail=", ".join(missing)))


def _states(quote: str, value: float | date) -> bool:
    if isinstance(value, date):
        return value in dates_in(quote)
    return value in map(float, numbers_in(quote))
