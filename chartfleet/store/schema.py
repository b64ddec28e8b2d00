"""Bringing a database to this release's schema."""

import threading
from pathlib import Path

import sqlalchemy as sa

from chartfleet.contracts.errors import Unavailable
from chartfleet.store.database import Database

MIGRATIONS = Path(__file__).parent / "migrations"
# Alembic keeps its context in module globals.
_ALEMBIC = threading.Lock()


def head() -> str:
    # Read from the file names, since importing Alembic would slow every command.
    return max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def revision(db: Database) -> str | None:
    with db.connect() as connection:
        if not sa.inspect(connection).has_table("chartfleet_version"):
            return None
        found: str | None = connection.scalar(sa.text("SELECT version_num FROM chartfleet_version"))
    return found


def upgrade(db: Database, target: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    try:
        if db.is_sqlite:
            _use_wal(db)
        with _ALEMBIC, db.transaction(lock="schema") as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, target)
    except (sa.exc.DatabaseError, OSError) as error:
        raise unreachable(db, error) from None


def require(db: Database) -> None:
    """Make sure that the database can be used. SQLite upgrades itself."""
    try:
        # A newer schema is let through: migrations only add, so old workers run on during a deploy.
        if (revision(db) or "") >= head():
            return
        if not db.is_sqlite:
            raise Unavailable("the database's schema is behind this release: run `chartfleet db upgrade`")
        upgrade(db)
    except (sa.exc.DatabaseError, OSError) as error:
        raise unreachable(db, error) from None


def unreachable(db: Database, error: Exception) -> Unavailable:
    cause = str(getattr(error, "orig", error)).splitlines()[0]
    return Unavailable(f"cannot use the database at {db.url.set(query={})}: {cause}")


def _use_wal(db: Database) -> None:
    # Switching modes does not wait for the lock, and one of several processes that start together is enough.
    try:
        with db.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    except sa.exc.OperationalError as error:
        if "locked" not in str(error.orig):
            raise
