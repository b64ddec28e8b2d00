"""What re-grades need beyond a job's own path: gating shadows in batches, and stopping as one.

A message here only says that there is work. Each shadow is claimed in SQL, so a lost or doubled one costs nothing.
"""

import random
import time

from celery import signature

from chartfleet.contracts.config import refuse_unsafe
from chartfleet.contracts.errors import BadInput
from chartfleet.contracts.flags import Reason
from chartfleet.contracts.queues import SETUP_GRACE_S, Lane
from chartfleet.store import answers, regrades, waves
from chartfleet.store.jobs import JobRow
from tasks import finalizing, names, slots
from tasks.process import Process, patiently

BATCH_S = 1
"""How long a batch keeps one of the few control processes from interactive jobs."""
TURN_MS = 450


def tick(here: Process) -> None:
    """Keep one batch in the queue for each control process, for as long as a shadow awaits the gates."""
    if not here.redis.set("chartfleet:turn:regrades", 1, nx=True, px=TURN_MS):
        return
    regrades.spread_pauses(here.db, here.settings.fleet)
    if not (waiting := regrades.awaiting_gates(here.db, here.settings.fleet)):
        return
    queue = Lane.BULK.control_queue
    for _ in range(sum(slots.alive(here, "control")) - here.redis.llen(queue)):
        entity_id, regrade_id = random.choice(waiting)
        ids = {"entity_id": entity_id, "regrade_id": regrade_id}
        signature(
            names.REGATE, kwargs=ids, queue=queue, time_limit=5 * SETUP_GRACE_S, ignore_result=True
        ).delay()


def regate(here: Process, entity_id: str, regrade_id: str) -> str:
    deadline, gated = time.monotonic() + BATCH_S, 0
    while time.monotonic() < deadline and (
        job := patiently(lambda: regrades.claim(here.db, entity_id, regrade_id, here.settings.lease_s))
    ):
        _regate(here, job)
        gated += 1
    return f"{gated} jobs gated"


def _regate(here: Process, job: JobRow) -> None:
    assert job.run_pins
    config = job.run_pins.config
    if job.attempts > here.settings.max_attempts:
        finalizing.fail(here, job, Reason.TOO_MANY_ATTEMPTS, "workers kept dying while they gated this job")
        return
    try:
        if not here.settings.allow_unsafe_config:
            refuse_unsafe(config)
    except BadInput as error:
        finalizing.fail(here, job, Reason.INTERNAL_ERROR, str(error))
        return
    with finalizing.failing(here, job):
        answers.finish(here.db, job, finalizing.gate(here, job, waves.drafts(here.db, job), config))
