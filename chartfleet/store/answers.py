"""Final answers: appended, never changed, in the transaction that ends their job."""

from collections.abc import Mapping

import sqlalchemy as sa

from chartfleet.contracts.flags import Flag
from chartfleet.contracts.results import ItemResult, JobStatus, Status
from chartfleet.store.database import Database
from chartfleet.store.jobs import JobRow, items_of, one
from chartfleet.store.tables import ItemState, Phase, answers, items, jobs, utc_now


def finish(db: Database, job: JobRow, graded: Mapping[int, ItemResult]) -> JobStatus | None:
    """End the job with these answers. None if another generation has taken it over."""
    status = JobStatus.CANCELLED if job.status is JobStatus.CANCELLED else JobStatus.DONE
    with db.transaction() as connection:
        if not still_flying(connection, job):
            return None
        end_job(connection, job, status, graded)
    return status


def still_flying(connection: sa.Connection, job: JobRow) -> bool:
    """Lock the job, if it is still in the generation that the caller read."""
    query = sa.select(jobs.c.id).where(
        one(job.entity_id, job.id), jobs.c.generation == job.generation, jobs.c.phase == Phase.FLYING
    )
    return connection.scalar(query.with_for_update(key_share=True)) is not None


def end_job(
    connection: sa.Connection, job: JobRow, status: JobStatus, graded: Mapping[int, ItemResult]
) -> None:
    """The one place where a job ends. The caller holds its row."""
    listed = sa.select(items.c.position, items.c.item_id, items.c.state, items.c.error, items.c.answer_id)
    own = sa.select(answers.c.position, answers.c.result).where(
        answers.c.entity_id == job.entity_id, answers.c.job_id == job.id
    )
    written = {row.position: row.result for row in connection.execute(own.order_by(answers.c.id))}
    new = {}
    for item in connection.execute(listed.where(items_of(job))).all():
        result = graded.get(item.position) or ungraded(item.item_id, item.state, item.error)
        # After a retry, only what changed is written again.
        if result and (item.answer_id is None or ItemResult.model_validate(written[item.position]) != result):
            new[item.position] = result
    _append(connection, job, new)
    ended = {"status": status, "phase": Phase.IDLE, "ended_at": utc_now(), "due_at": None}
    connection.execute(sa.update(jobs).where(one(job.entity_id, job.id)).values(ended))


def ungraded(item_id: str, state: str, error: Mapping[str, str] | None) -> ItemResult | None:
    """The result of an item that ended with no draft."""
    if state == ItemState.ERROR:
        return ItemResult(id=item_id, status=Status.ERROR, flags=[Flag.model_validate(error)])
    return ItemResult(id=item_id, status=Status.CANCELLED) if state == ItemState.CANCELLED else None


def _append(connection: sa.Connection, job: JobRow, results: Mapping[int, ItemResult]) -> None:
    if not results:
        return
    key = job.model_dump(include={"entity_id", "patient_id", "episode_id", "kind", "set_id"})
    rows = [
        {
            **key,
            "job_id": job.id,
            "position": n,
            "item_id": result.id,
            "status": result.status,
            "result": result,
        }
        for n, result in results.items()
    ]
    connection.execute(sa.insert(answers), rows)
    newest = sa.select(sa.func.max(answers.c.id)).where(
        answers.c.job_id == items.c.job_id, answers.c.position == items.c.position
    )
    shown = sa.update(items).where(items_of(job), items.c.position.in_(results))
    connection.execute(shown.values(answer_id=newest.scalar_subquery()))
