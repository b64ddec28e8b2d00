"""How many item slots the fleet has, and giving them to waiting jobs."""

import time
from contextlib import suppress

import redis

from chartfleet.store import admission
from tasks.process import Process

WORKERS = "chartfleet:workers"


def announce(here: Process, worker: str, role: str, slots: int, for_s: float) -> None:
    """Say that this worker is alive for the next `for_s` seconds; 0 says goodbye."""
    with here.redis.pipeline(transaction=False) as pipe:
        pipe.zadd(WORKERS, {f"{role} {slots} {worker}": time.time() + for_s})
        pipe.zremrangebyscore(WORKERS, 0, time.time())
        pipe.execute()


def alive(here: Process, role: str) -> list[int]:
    """The slots of each live worker in this role."""
    members = here.redis.zrangebyscore(WORKERS, time.time(), "+inf")
    described = (member.decode().split() for member in members)  # type: ignore[union-attr]
    return [int(slots) for its_role, slots, *_ in described if its_role == role]


def admit(here: Process, but: str | None = None) -> None:
    """Admit what fits and send for its dispatchers, `but` for the job whose dispatcher is asking."""
    with suppress(redis.RedisError):
        slots = sum(alive(here, "items")) or here.settings.item_slots
        for job in admission.admit(here.db, here.settings.fleet, slots, here.settings.bulk_share):
            if job.id != but:
                here.broker.send(job)
