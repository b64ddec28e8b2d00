"""`serve`, `keys`, `access-log` and `webhooks` as an operator runs them."""

import contextlib
import json
import socket

import httpx
import psutil
import pytest
from typer.testing import CliRunner

from chartfleet import Client, NotFound, Unavailable
from chartfleet.web.server import serve
from chartfleet_cli.main import build
from tests.support.api import events, start_server
from tests.support.fleet import NOTE, form, weighs
from tests.support.provider import ModelServer
from tests.support.servers import Command, free_port


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.setenv("CHARTFLEET_DATABASE_URL", f"sqlite:///{tmp_path}/chartfleet.db")

    def run(line):
        done = CliRunner().invoke(build(), line, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    return run


def test_a_key_is_printed_alone_stored_hashed_listed_and_revoked(cli, tmp_path):
    [first] = cli("keys create --entity acme").splitlines()
    second = cli("keys create --entity acme --name 'Nurse Okafor' --role reviewer").strip()
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("chartfleet.db*"))
    assert b"Nurse Okafor" in stored and first[-64:].encode() not in stored

    def listed(entity="acme"):
        return json.loads(cli(f"keys list --entity {entity} --json"))["keys"]

    assert [(key["name"], key["role"]) for key in listed()] == [
        ("unnamed", "admin"),
        ("Nurse Okafor", "reviewer"),
    ]
    assert listed("other") == [] and "Nurse Okafor" in cli("keys list --entity acme")
    with pytest.raises(NotFound):
        cli(f"keys revoke {listed()[0]['id']} --entity other")
    cli(f"keys revoke {second}")
    assert [bool(key["revoked_at"]) for key in listed()] == [False, True]
    cli(f"keys revoke {listed()[0]['id']} --entity acme")
    assert all(key["revoked_at"] for key in listed())


def test_a_webhooks_secret_is_shown_once(cli):
    url = f"http://127.0.0.1:{free_port()}/hook"
    secret = cli(f"webhooks add {url}").strip()
    [hook] = json.loads(listing := cli("webhooks list --json"))["webhooks"]
    assert secret.startswith("whsec_") and secret not in listing + cli("webhooks list") and hook["url"] == url
    cli(f"webhooks retry {hook['id']}")
    cli(f"webhooks remove {hook['id']}")
    assert json.loads(cli("webhooks list --json")) == {"webhooks": []}


def test_with_no_broker_serve_runs_a_fleet_of_its_own_on_loopback_and_stops_it(cli, tmp_path):
    headers = {"Authorization": f"Bearer {cli('keys create --entity acme --name ehr').strip()}"}
    with contextlib.ExitStack() as stack:
        model = stack.enter_context(ModelServer(weighs))

        def spawn(*arguments):
            command = Command(arguments, model.env, tmp_path)
            stack.callback(command.kill)
            return command

        server = start_server(spawn)
        with httpx.Client(base_url=server.url, headers=headers, timeout=90, trust_env=False) as http:
            http.post("/v1/patients/42/documents", json={"documents": [{"text": NOTE}]})
            job = http.post("/v1/jobs", json={"patient_id": "42", "form": form(1)})
            *_, (_, result, _) = events(http.get(job.headers["location"] + "/events"))
        assert result["items"][0]["value"] == 177
        process = psutil.Process(server.process.pid)
        assert {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"} == {
            "127.0.0.1"
        }
        children = process.children()
        server.process.terminate()
        server.process.wait(30)
        assert children and not any(child.is_running() for child in children)
        assert "Traceback" not in server.log
    entries = json.loads(cli("access-log --entity acme --patient 42 --json"))["entries"]
    assert [(each["key_name"], each["action"]) for each in entries] == [
        ("ehr", "follow_job"),
        ("ehr", "submit_job"),
        ("ehr", "add_documents"),
    ]
    assert "follow_job" in cli("access-log --entity acme") and "follow_job" not in cli("access-log")


def test_a_port_in_use_is_said_plainly():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(Unavailable, match="already in use"):
        serve(Client(), "127.0.0.1", taken.getsockname()[1])
