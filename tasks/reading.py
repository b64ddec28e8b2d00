"""Reading a patient's uploads: in a job's set-up, or sooner where they may make answers stale."""

from chartfleet.contracts.errors import NotFound
from chartfleet.contracts.jobs import Owner
from chartfleet.store import jobs, uploads
from tasks.base import SUPERSEDED
from tasks.process import Process


def read_uploads(here: Process, owner: Owner) -> None:
    uploads.reopen_scans(here.db, owner)
    uploads.read_new(here.db, owner)


def read_for(here: Process, entity_id: str, job_id: str) -> str:
    """Nothing depends on it: if it is lost, the patient's next job reads them."""
    try:
        read_uploads(here, jobs.get(here.db, entity_id, job_id))
    except NotFound:
        return SUPERSEDED
    return "read"
