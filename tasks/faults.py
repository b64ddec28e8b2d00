"""What a provider's fault means for an item once retries are spent: its own error, or not its fault at all."""

import math
import time
from dataclasses import dataclass
from typing import Any

import redis

from chartfleet.contracts.flags import Flag, Reason
from chartfleet.store.jobs import JobRow
from runners.core.model import Fault, ProviderError
from tasks.process import Process

OUTAGE_ITEMS = 3
"""So many different items failing, with no success between them, is the provider's trouble and not theirs."""

NEEDS_THE_OPERATOR = {
    Fault.BAD_KEY: "the provider refused the API key",
    Fault.NO_CREDIT: "the provider's account is out of credit or over its spending limit",
    Fault.UNKNOWN_MODEL: "the provider does not know the model",
}
NEVER_THE_ITEM = {Fault.RATE_LIMITED, Fault.UNREACHABLE}
MAYBE_AN_OUTAGE = {*NEVER_THE_ITEM, Fault.SERVER_ERROR, Fault.CONNECTION_RESET, Fault.TOO_SLOW}
REASONS = {
    Fault.TOO_SLOW: Reason.TIMEOUT,
    Fault.CONTEXT_OVERFLOW: Reason.CONTEXT_OVERFLOW,
    Fault.REFUSED: Reason.MODEL_REFUSED,
    Fault.CUT_OFF: Reason.OUTPUT_CUT_OFF,
    Fault.MALFORMED: Reason.MALFORMED_REPLY,
}


@dataclass(frozen=True)
class Defer:
    cause: str
    pause: str | None = None
    """The reason to pause the job with, if it is to pause."""
    passing: bool = False
    """The job may try again by itself."""


class Health:
    """The items whose calls have failed since a provider last answered anyone in the fleet."""

    def __init__(self, here: Process, provider: str) -> None:
        self._here = here
        self.key = f"chartfleet:failing:{provider}"

    def failed(self, item: str) -> None:
        with self._here.redis.pipeline(transaction=False) as pipe:
            pipe.zadd(self.key, {item: time.time()}, nx=True)
            pipe.zremrangebyrank(self.key, OUTAGE_ITEMS, -1)
            pipe.expire(self.key, math.ceil(2 * self._here.settings.outage_s + 30))
            pipe.execute()

    def outage(self) -> tuple[int, float]:
        """How many items are failing, up to OUTAGE_ITEMS, and for how long the first has been."""
        try:
            failing: Any = self._here.redis.zrange(self.key, 0, -1, withscores=True)
        except redis.RedisError:
            return OUTAGE_ITEMS, 0
        return len(failing), time.time() - failing[0][1] if failing else 0


def judge(here: Process, job: JobRow, error: ProviderError) -> Flag | Defer:
    assert job.run_pins
    fault = error.fault
    if fault in NEEDS_THE_OPERATOR:
        return Defer(fault, pause=f"{NEEDS_THE_OPERATOR[fault]}: {error}")
    if fault in MAYBE_AN_OUTAGE:
        failing, for_s = Health(here, job.run_pins.versions.provider).outage()
        if fault in NEVER_THE_ITEM or failing >= OUTAGE_ITEMS:
            long = for_s >= here.settings.outage_s
            return Defer(fault, f"provider outage for {for_s:.0f} s: {error}" if long else None, passing=True)
    return Flag(reason=REASONS.get(fault, Reason.PROVIDER_ERROR), detail=str(error))
