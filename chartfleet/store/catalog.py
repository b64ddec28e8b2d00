"""Small look-ups that let a reviewer find their way, none of which loads a document's text or an answer."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from chartfleet.contracts.jobs import Owner
from chartfleet.contracts.results import JobKind
from chartfleet.contracts.review import Source
from chartfleet.store.charts import owned
from chartfleet.store.database import Database
from chartfleet.store.jobs import JobRow
from chartfleet.store.review_tables import KEY, heads
from chartfleet.store.tables import definitions, documents, patients


def sources(db: Database, owner: Owner, ids: Iterable[str]) -> dict[str, Source]:
    """The versions that exist among `ids`, by id."""
    wanted = set(ids)
    with db.connect() as connection:
        rows = connection.execute(
            sa.select(documents.c.id, documents.c.details).where(owned(documents, owner))
        )
        return {
            key: Source(document_id=key, title=details.get("title", "Untitled"), date=details.get("date"))
            for key, details in rows
            if key in wanted
        }


def names(db: Database, entity_id: str, patient_ids: Collection[str]) -> dict[str, str]:
    """The name of each of these patients whose chart gives one."""
    query = sa.select(patients.c.patient_id, patients.c.demographics).where(
        patients.c.entity_id == entity_id, patients.c.patient_id.in_(patient_ids)
    )
    with db.connect() as connection:
        return {
            key: known["names"][0] for key, known in connection.execute(query) if known and known["names"]
        }


def set_ids(db: Database, entity_id: str) -> list[str]:
    """The ids of the entity's forms and question sets."""
    query = sa.select(definitions.c.set_id).where(
        definitions.c.entity_id == entity_id, definitions.c.kind != JobKind.CHAT
    )
    with db.connect() as connection:
        return list(connection.scalars(query.distinct().order_by(definitions.c.set_id)))


def cursor_of(db: Database, job: JobRow, item_id: str) -> int | None:
    """Where an item stands in the worklist's order, whether or not it is listed. None before any answer."""
    key = {name: item_id if name == "item_id" else getattr(job, name) for name in KEY}
    with db.connect() as connection:
        cursor: int | None = connection.scalar(sa.select(heads.c.id).filter_by(**key))
    return cursor
