import pkgutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from chartfleet import Client, Unavailable, store
from chartfleet.store import schema, tables
from chartfleet.store.database import Database
from tests.support.servers import free_port


def test_the_migrations_build_the_tables_that_the_code_uses(database_url):
    for module in pkgutil.iter_modules(store.__path__):
        import_module(f"{store.__name__}.{module.name}")
    with closing(Database(database_url)) as db:
        schema.upgrade(db)
        with db.connect() as connection:
            context = MigrationContext.configure(connection, opts={"version_table": "chartfleet_version"})
            assert compare_metadata(context, tables.metadata) == []
        assert schema.revision(db) == schema.head()
    assert [name for name, table in tables.metadata.tables.items() if "entity_id" not in table.c] == []


def test_clients_that_start_together_upgrade_one_sqlite_file_once(tmp_path):
    def first_use(_):
        with Client(f"sqlite:///{tmp_path}/new/chartfleet.db") as client:
            return client.jobs(entity_id="acme")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(first_use, range(4))) == [[]] * 4


def test_postgresql_is_upgraded_only_on_request(postgres):
    with (
        Client(postgres.new_database(upgraded=False)) as client,
        pytest.raises(Unavailable, match="db upgrade"),
    ):
        client.jobs(entity_id="acme")


def test_an_unreachable_database_is_named_without_its_password():
    url = f"postgresql://me:hunter2@127.0.0.1:{free_port()}/charts"
    with Client(url) as client, pytest.raises(Unavailable, match="charts") as raised:
        client.jobs(entity_id="acme")
    assert "hunter2" not in str(raised.value)
