"""Reviewers' decisions: appended under an answer's key, never changed."""

from collections.abc import Mapping

import sqlalchemy as sa

from chartfleet.contracts.errors import BadInput, NotFound
from chartfleet.contracts.results import JobKind, Status
from chartfleet.contracts.review import Override, Placed
from chartfleet.corrections import Correction, decide
from chartfleet.store import charts, jobs, results, staleness, uploads
from chartfleet.store.database import Database, insert
from chartfleet.store.heads import Asked, hold, key_of, question_digest, recheck_overrides
from chartfleet.store.jobs import JobRow
from chartfleet.store.review_tables import heads, overrides
from chartfleet.store.tables import answers, items


def locate(db: Database, entity_id: str, job_id: str, item_id: str) -> tuple[JobRow, int]:
    """The job and the item's position in it."""
    job = jobs.get(db, entity_id, job_id)
    if job.kind is JobKind.CHAT or job.regrade_id:
        raise BadInput("only the answers of a form or an audit have overrides and a history", field="job_id")
    with db.connect() as connection:
        position = connection.scalar(
            sa.select(items.c.position).where(jobs.items_of(job), items.c.item_id == item_id)
        )
    if position is None:
        raise NotFound(f"job {job_id} has no item {item_id!r}")
    return job, position


def add(db: Database, job: JobRow, position: int, correction: Correction) -> None:
    if job.chart_pins is None:
        # Files that were there before the override must not count as a change after it.
        uploads.read_new(db, job)
    with db.transaction(lock=charts.lock(job)) as connection:
        hold(connection, job.entity_id)
        asked = Asked(connection, job.entity_id).items(job.definition_id)[position]
        found = results.listed(connection, job, items.c.position == position)
        if not found:
            raise NotFound(f"entity {job.entity_id!r} has no job {job.id!r}")
        status, value = decide(asked, found[0], correction)
        evidence = sa.select(answers.c.shown).join_from(items, answers, answers.c.id == items.c.answer_id)
        seen = connection.scalar(evidence.where(jobs.items_of(job), items.c.position == position))
        key = key_of(job, asked.id)
        unanswered = {"status": Status.PENDING, "reasons": "", "missing": False, "stale": False}
        connection.execute(
            insert(connection, heads).on_conflict_do_nothing(),
            {**key, **unanswered, "job_id": job.id, "position": position, "asked_at": job.created_at},
        )
        head_id = connection.scalar(sa.select(heads.c.id).filter_by(**key))
        statement = sa.insert(overrides).values(
            entity_id=job.entity_id,
            head_id=head_id,
            job_id=job.id,
            status=status,
            value=value,
            reviewer=correction.reviewer,
            reason=correction.reason,
            question=question_digest(asked),
            # Where the run has read nothing yet, the reviewer went by the whole chart.
            shown=seen or sorted(staleness.current_documents(connection, job)),
        )
        override_id = connection.scalar(statement.returning(overrides.c.id))
        fresh = {
            "override_id": override_id,
            "override_status": status,
            "chart_change": None,
            "run_change": None,
        }
        connection.execute(sa.update(heads).where(heads.c.id == head_id).values(fresh))
        # The reviewer may have had an earlier job before them than the one that is current.
        recheck_overrides(connection, job.entity_id, heads.c.id == head_id, heads.c.asked_at > job.created_at)


def listing(
    db: Database, entity_id: str, wanted: Mapping[str, str | None], after: int, limit: int
) -> list[Override]:
    """Oldest first, those that a later one replaced included."""
    query = (
        sa.select(*(heads.c[name] for name in Placed.model_fields if name not in ("cursor", "job_id")))
        .add_columns(overrides.c.id.label("cursor"), overrides.c.created_at.label("at"))
        .add_columns(*(overrides.c[name] for name in ("job_id", "status", "value", "reviewer", "reason")))
        .join_from(overrides, heads, heads.c.id == overrides.c.head_id)
        .where(overrides.c.entity_id == entity_id, overrides.c.id > after)
        .where(*(heads.c[name] == value for name, value in wanted.items() if value is not None))
    )
    with db.connect() as connection:
        return [
            Override(**row)
            for row in connection.execute(query.order_by(overrides.c.id).limit(limit)).mappings()
        ]
