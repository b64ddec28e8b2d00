"""Results made by hand, to be scored."""

import datetime as dt

from chartfleet.contracts.flags import Flag
from chartfleet.contracts.results import ItemResult, JobResult, Reviewed
from chartfleet.contracts.usage import Usage

NOW = dt.datetime(2026, 4, 1, tzinfo=dt.UTC)


def shipped(id, value, confidence=0.9):
    return ItemResult(id=id, status="answered", value=value, confidence=confidence)


def held(id, proposed, *reasons, confidence=0.9, status="no_answer"):
    flags = [Flag(reason=reason) for reason in reasons]
    return ItemResult(id=id, status=status, proposed=proposed, confidence=confidence, flags=flags)


def verdict(id, status):
    return ItemResult(id=id, status=status, value=status)


def overridden(machine, reviewers, days=0):
    """The run said `machine`, and a reviewer `reviewers`."""
    at = NOW + dt.timedelta(days)
    reviewed = Reviewed(
        reviewer="r", reason="", at=at, machine_status=machine.status, machine_value=machine.value
    )
    return reviewers.model_copy(update={"override": reviewed})


def result(*items, patient="p1", job="j1", kind="form", episode=None, days=0, set_id="intake"):
    return JobResult(
        job_id=job,
        kind=kind,
        status="done",
        entity_id="default",
        patient_id=patient,
        episode_id=episode or job,
        set_id=set_id,
        as_of=NOW.date(),
        created_at=NOW + dt.timedelta(days),
        items=list(items),
        usage=Usage(),
    )
