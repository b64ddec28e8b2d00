"""Original files: stored as given, and read into documents later."""

import hashlib
import uuid
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from chartfleet.contracts.base import digest
from chartfleet.contracts.documents import ChartFile, Document, PatientChart, ReadOptions, Skipped
from chartfleet.contracts.jobs import Owner
from chartfleet.store import charts
from chartfleet.store.database import Database
from chartfleet.store.tables import uploads

Upload = ChartFile | Document | PatientChart


def add(
    db: Database,
    owner: Owner,
    given: Sequence[Upload],
    options: ReadOptions,
    *,
    read_as: PatientChart | None = None,
) -> int:
    """Store the bytes, and return how many uploads were new. With `read_as`, they need not be read again."""
    if read_as:
        # Versions follow the order of their uploads.
        read_new(db, owner)
    batch = uuid.uuid4().hex
    rows = [{**owner.model_dump(), "batch": batch, **_row(upload, options)} for upload in given]
    with db.transaction(lock=charts.lock(owner)) as connection:
        charts.ensure_patient(connection, owner)
        query = sa.select(uploads.c.digest, uploads.c.skipped).where(charts.owned(uploads, owner))
        known = {row.digest: row.skipped for row in connection.execute(query)}
        new = list({row["digest"]: row for row in rows if row["digest"] not in known}.values())
        # Files refer to each other, so all that were given are read together if any is new. So are they if one
        # was not read in full, in case the missing extra is here now.
        changed = new or any(known.get(row["digest"]) for row in rows)
        again = [row["digest"] for row in rows if changed and row["digest"] in known]
        connection.execute(
            sa.update(uploads)
            .where(charts.owned(uploads, owner), uploads.c.digest.in_(again))
            .values(read=False, batch=batch)
        )
        if new:
            _supersede(connection, owner, new)
            connection.execute(sa.insert(uploads), new)
        if read_as and changed:
            _finish(connection, owner, batch, [read_as])
    return len(new)


def read_new(db: Database, owner: Owner) -> None:
    """Turn unread uploads into documents, oldest first. Safe to run twice at once."""
    with db.connect() as connection:
        query = sa.select(uploads.c.batch).where(charts.owned(uploads, owner), ~uploads.c.read)
        batches = connection.scalars(
            query.group_by(uploads.c.batch).order_by(sa.func.max(uploads.c.id))
        ).all()
    for batch in batches:
        with db.connect() as connection:
            rows = connection.execute(
                sa.select(uploads).where(_unread(owner, batch)).order_by(uploads.c.id)
            ).all()
        read = _read(rows, owner)
        with db.transaction(lock=charts.lock(owner)) as connection:
            _finish(connection, owner, batch, read)


def remove(db: Database, owner: Owner, name: str) -> bool:
    """Forget a file or part that could not be read, so that results stop listing it."""
    mine = charts.owned(uploads, owner)
    with db.transaction(lock=charts.lock(owner)) as connection:
        stuck = sa.or_(uploads.c.skipped.is_not(None), ~uploads.c.read)
        found = bool(
            connection.execute(sa.delete(uploads).where(mine, uploads.c.name == name, stuck)).rowcount
        )
        listing = sa.select(uploads.c.id, uploads.c.skipped).where(mine, uploads.c.skipped.is_not(None))
        for row in connection.execute(listing).all():
            kept = [
                each for each in row.skipped if name not in (each["path"], each["path"].partition("#")[0])
            ]
            if kept != row.skipped:
                found = True
                query = sa.update(uploads).where(mine, uploads.c.id == row.id)
                connection.execute(query.values(skipped=kept or None))
    return found


def _supersede(connection: sa.Connection, owner: Owner, new: Sequence[dict[str, Any]]) -> None:
    """Stop listing as unread a file that is now amended, or given again with other options."""
    unread = sa.and_(charts.owned(uploads, owner), uploads.c.skipped.is_not(None))
    amended = {_external_id(row["details"]) for row in new} - {None}
    contents = {row["name"]: row["content"] for row in new}
    query = sa.select(uploads.c.id, uploads.c.name, uploads.c.details).where(unread)
    for old in connection.execute(query).all():
        clear = sa.update(uploads).where(unread, uploads.c.id == old.id).values(skipped=None)
        if _external_id(old.details) in amended:
            connection.execute(clear)
        elif old.name in contents:
            connection.execute(clear.where(uploads.c.content == contents[old.name]))


def _external_id(details: dict[str, Any]) -> object:
    return details.get("file", {}).get("external_id")


def _row(upload: Upload, options: ReadOptions) -> dict[str, Any]:
    if isinstance(upload, ChartFile):
        name, content = upload.name, upload.content
        supplied = upload.model_dump(mode="json", exclude={"name", "content"}, exclude_none=True)
        details = {"file": supplied, "options": options.model_dump()}
    else:
        chart = upload if isinstance(upload, PatientChart) else PatientChart(documents=(upload,))
        name, content, details = "", chart.model_dump_json().encode(), {}
    name = name.replace("\0", " ").encode(errors="replace").decode()
    fingerprint = digest(hashlib.sha256(content).hexdigest(), details)
    return {"name": name, "content": content, "details": details, "digest": fingerprint}


def _read(rows: Sequence[sa.Row[Any]], owner: Owner) -> list[PatientChart]:
    from chartfleet.formats.charts import read_charts
    from chartfleet.formats.charts.choosing import find

    read = [PatientChart.model_validate_json(row.content) for row in rows if not row.details]
    for options, group in groupby((row for row in rows if row.details), lambda row: row.details["options"]):
        files = [ChartFile(name=row.name, content=row.content, **row.details["file"]) for row in group]
        found = read_charts(files, ReadOptions(**options))
        chosen = found[0] if len(found) == 1 else find(found, owner.patient_id)
        reason = (
            "it came with files of several patients, which are never merged: add one patient's files, "
            "or use `chart add` with --source-patient or --all-patients"
        )
        refused = PatientChart(skipped=tuple(Skipped(path=file.name, reason=reason) for file in files))
        read.append(chosen or refused)
    return read


def _unread(owner: Owner, batch: str) -> sa.ColumnElement[bool]:
    return sa.and_(charts.owned(uploads, owner), uploads.c.batch == batch, ~uploads.c.read)


def _finish(connection: sa.Connection, owner: Owner, batch: str, read: Sequence[PatientChart]) -> None:
    """Add a batch's documents to the chart, unless another process just did."""
    statement = sa.update(uploads).where(_unread(owner, batch)).values(read=True, skipped=None)
    ids = {row.name: row.id for row in connection.execute(statement.returning(uploads.c.name, uploads.c.id))}
    if not ids:
        return
    charts.merge(connection, owner, *read)
    by_upload: dict[int, list[Skipped]] = {}
    for each in (each for chart in read for each in chart.skipped):
        upload_id = ids.get(each.path) or ids.get(each.path.partition("#")[0]) or min(ids.values())
        by_upload.setdefault(upload_id, []).append(each)
    for upload_id, parts in by_upload.items():
        query = sa.update(uploads).where(charts.owned(uploads, owner), uploads.c.id == upload_id)
        connection.execute(query.values(skipped=parts))
