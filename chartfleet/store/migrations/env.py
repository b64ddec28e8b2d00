"""Alembic's entry point. `schema.upgrade` passes the connection, already in a transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="chartfleet_version")
context.run_migrations()
