"""Finds jobs that the broker or a dead worker has lost, and drives them again from SQL.

Every item worker runs it, and they take turns. A job is lost if one of its leases has expired, or if it has been
silent for a lease and none of its messages can still be on the way:

- a worker that has received one of them keeps a marker for the job alive in Redis;
- each message carries the time it was sent. Queues are first in, first out, so once the oldest message in a queue
  is younger than the job's last sign of life, none of the job's is left there, however long the queue is.

A mistake costs one spare dispatch: the old messages find a new generation and do nothing.
"""

from collections.abc import Collection

import structlog

from chartfleet.store import waves
from tasks import metrics, queues, regrading, slots
from tasks.process import Process

TICK_S = 0.5

log = structlog.get_logger(__name__)


def mark_held(here: Process, job_ids: Collection[str]) -> None:
    with here.redis.pipeline(transaction=False) as pipe:
        for job_id in job_ids:
            pipe.set(_marker(job_id), 1, px=int(here.settings.lease_s * 1000))
        pipe.execute()


def tick(here: Process) -> None:
    if _my_turn(here, "sweep", here.settings.lease_s / 5):
        waves.resume_due(here.db, here.settings.fleet)
        sweep(here)
    if _my_turn(here, "admit", TICK_S * 0.9):
        slots.admit(here)
    regrading.tick(here)


def sweep(here: Process) -> None:
    lease_s = here.settings.lease_s
    suspects = waves.quiet(here.db, here.settings.fleet, lease_s)
    if not suspects:
        return
    waiting = queues.inspect(here)
    # A message is sent a little after the sign of life that precedes it, and clocks differ.
    slack_s = lease_s / 2
    for suspect in suspects:
        job = suspect.job
        its_queues = waiting[job.lane.control_queue], waiting[job.lane.item_queue]
        queued = any(queue.depth and queue.age_s >= suspect.silent_s - slack_s for queue in its_queues)
        lost = suspect.lease_expired or not (queued or here.redis.exists(_marker(job.id)))
        if lost and waves.requeue(here.db, job, suspect.generation, lost=True):
            log.warning("job driven again", job_id=job.id, lease_expired=suspect.lease_expired)
            metrics.count("redrives")


def _my_turn(here: Process, duty: str, every_s: float) -> bool:
    return bool(here.redis.set(f"chartfleet:turn:{duty}", 1, nx=True, px=int(every_s * 1000)))


def _marker(job_id: str) -> str:
    return f"chartfleet:held:{job_id}"
