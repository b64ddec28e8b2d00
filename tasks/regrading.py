"""What re-grades need beyond a job's own path: gating shadows in batches, and stopping as one.

A message here only says that there is work. Each shadow is claimed in SQL, so a lost or doubled one costs nothing.
"""

import random
import time

from chartfleet.contracts.config import refuse_unsafe
from chartfleet.contracts.errors import BadInput, NotFound
from chartfleet.contracts.flags import Reason
from chartfleet.contracts.queues import SETUP_GRACE_S, Lane
from chartfleet.store import answers, jobs, regrades, waves
from chartfleet.store.jobs import JobRow
from tasks import finalizing, names, slots
from tasks.base import SUPERSEDED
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
        job = random.choice(waiting)
        names.message(names.REGATE, job, queue, {"time_limit": job.setup_s + SETUP_GRACE_S}).delay()


def regate(here: Process, entity_id: str, job_id: str) -> str:
    """Gate a batch of the re-grade that this shadow belongs to."""
    try:
        regrade_id = str(patiently(lambda: jobs.get(here.db, entity_id, job_id)).regrade_id)
    except NotFound:
        return SUPERSEDED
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
