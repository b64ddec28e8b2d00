"""Fixtures for real servers and workers. conftest.py loads them for every test.

    def test_it(fleet):
        fleet.server.respond = ...                  # see tests/support/provider.py; default: weighs()
        fleet.add()                                 # NOTE, for entity "acme" and patient "42"
        result = fleet.fill(fields=3).wait(60)      # or fleet.client.fill_form(**WHO, ...)
        fleet.cli("jobs", "--entity", "acme")       # a CompletedProcess

`database_url` runs a test on an empty SQLite and an empty PostgreSQL database; `postgres_url` on the latter alone.
`fleet` is PostgreSQL, Redis, a ModelServer and both worker roles. They are shared between tests, since workers take
seconds to start, and each test finds the tables empty. `own_fleet(database=..., **env)` makes one that a test may
break; call its `start()`.
"""

import contextlib
import os
import subprocess

import pytest
import sqlalchemy as sa

from chartfleet import Client, Document
from chartfleet.store import tables
from chartfleet.store.database import Database
from tests.support.provider import ModelServer, answer, call
from tests.support.servers import CHARTFLEET, Command, Postgres, Redis, postgres_folder, redis_program

WHO = {"entity_id": "acme", "patient_id": "42"}
NOTE = "Date: 2026-03-02\nWeight today 177 lb, up 5 lb since admission. Walks with a cane."


def weighs(request):
    """Answers any field with the weight in NOTE, after fetching it if it was not preloaded."""
    if document_id := request.document_with("177 lb"):
        return answer("177", (document_id, "Weight today 177 lb"))
    return call("fetch_document", document_id=request.document_ids[0])


def form(fields):
    asked = [
        {"id": f"f{n}", "type": "number", "question": f"Weight in pounds? (#{n}#)"} for n in range(fields)
    ]
    return {"id": "intake", "fields": asked}


def need(program, name):
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")


class Fleet:
    def __init__(self, stack, folder, database_url, **env):
        need(redis_program(), "redis-server")
        self._stack, self.folder = stack, folder
        self.server = stack.enter_context(ModelServer(weighs))
        self.redis = Redis().start()
        stack.callback(self.redis.stop)
        urls = {"CHARTFLEET_DATABASE_URL": database_url, "CHARTFLEET_BROKER_URL": self.redis.url}
        self.env = self.server.env | urls | env
        self.client = stack.enter_context(Client(database_url, self.redis.url))
        self.db = stack.enter_context(contextlib.closing(Database(database_url)))

    def spawn(self, *arguments, **env):
        command = Command(arguments, self.env | env, self.folder)
        self._stack.callback(command.kill)
        return command

    def worker(self, role, **env):
        return self.spawn("worker", "--role", role, **env)

    def start(self):
        self.items, self.control = self.worker("items"), self.worker("control")
        self.items.ready()
        self.control.ready()
        return self

    def cli(self, *arguments, **env):
        command, env = [CHARTFLEET, *map(str, arguments)], os.environ | self.env | env
        return subprocess.run(command, env=env, cwd=self.folder, capture_output=True, text=True, check=False)

    def add(self, text=NOTE, **who):
        self.client.add_documents(**WHO | who, documents=[Document(text=text)])

    def fill(self, fields=1, **options):
        return self.client.fill_form(**WHO | {"form": form(fields)} | options)

    def asked(self, position):
        """The requests made for one field of `form`."""
        return [request for request in self.server.requests if f"(#{position}#)" in request.question]

    def rows(self, query):
        with self.db.connect() as connection:
            return connection.execute(sa.text(query)).all()


@pytest.fixture(scope="session")
def postgres():
    need(postgres_folder(), "PostgreSQL")
    server = Postgres()
    yield server.start()
    server.remove()


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    return (
        f"sqlite:///{tmp_path}/chartfleet.db"
        if request.param == "sqlite"
        else request.getfixturevalue("postgres_url")
    )


@pytest.fixture(scope="session")
def _shared_fleet(postgres, tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Fleet(stack, tmp_path_factory.mktemp("fleet"), postgres.new_database()).start()


@pytest.fixture
def fleet(_shared_fleet):
    shared = _shared_fleet
    shared.server.respond = weighs
    shared.server.requests.clear()
    shared.server.most_in_flight = 0
    yield shared
    with shared.db.connect() as connection:
        for table in reversed(tables.metadata.sorted_tables):
            connection.execute(sa.delete(table))
    for key in [
        *shared.redis.client.keys("chartfleet:limit:*"),
        *shared.redis.client.keys("chartfleet:failing:*"),
    ]:
        shared.redis.client.delete(key)
    if shared.server.failures:
        failure, shared.server.failures = shared.server.failures[0], []
        raise failure


@pytest.fixture
def own_fleet(request, tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda database=None, **env: Fleet(
            stack, tmp_path, database or request.getfixturevalue("postgres_url"), **env
        )
