import httpx
import pytest
from fastapi.testclient import TestClient

from chartfleet import Client
from chartfleet.web.app import create_app
from tests.support.api import bearer, start_server
from tests.support.fleet import form


@pytest.fixture(scope="session")
def application():
    return create_app(Client())


@pytest.fixture
def idle(application, database_url):
    """The API in this process, with an admin's key, on an empty database with no workers."""
    with Client(database_url) as client:
        application.state.client = client
        with TestClient(application, headers=bearer(client._link.db)) as http:
            http.db, http.chartfleet = client._link.db, client
            yield http


@pytest.fixture(scope="session")
def served(_shared_fleet):
    return start_server(_shared_fleet.spawn)


@pytest.fixture
def api(fleet, served):
    """`chartfleet serve` on the shared fleet, with an admin's key."""
    with httpx.Client(base_url=served.url, headers=bearer(fleet.db), timeout=60, trust_env=False) as http:
        yield http


@pytest.fixture
def ids(fleet):
    """One of everything, belonging to acme: a flagged answer, an override and a re-grade with a change."""
    fleet.add()
    fleet.client.store_form(entity_id="acme", form=form(2))
    job = fleet.fill(fields=2, config={"gates": {"min_confidence": 1}}).wait(60)
    fleet.client.override(entity_id="acme", job_id=job.job_id, item_id="f0", reviewer="r", reason="ok")
    regrade = fleet.client.regrade(entity_id="acme", mode="full", config={"gates": {"min_confidence": 0}})
    regrade.wait(60)
    [document] = fleet.client.chart(entity_id="acme", patient_id="42").documents
    named = {"job_id": job.job_id, "document_id": document.id, "regrade_id": regrade.id}
    return named | {"patient_id": "42", "action": "promote"}
