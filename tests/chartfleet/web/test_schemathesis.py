"""Requests generated from the schema, against `chartfleet serve` on PostgreSQL with real workers."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.provider import refusal
from tests.support.servers import until

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# For a longer search: FUZZ="--phases examples,coverage,fuzzing,stateful --max-examples 100"
EFFORT = os.environ.get("FUZZ", "--phases examples,fuzzing --max-examples 10 --generation-deterministic")


def test_schemathesis_finds_no_server_error(api, fleet, served, ids, tmp_path):
    fleet.server.respond = lambda _: refusal()
    # With real ids, requests get past the 404. Another patient is purged, or the rest would lose theirs.
    fleet.add(patient_id="43")
    real = {f"path.{name}": value for name, value in ids.items() if name != "action"}
    real |= {"query.item_id": "f0", "body.item_id": "f0"}
    (tmp_path / "schemathesis.toml").write_text(
        "[parameters]\n"
        + "".join(f'"{name}" = "{value}"\n' for name, value in real.items())
        + '[[operations]]\ninclude-operation-id = "purge_patient"\nparameters = { "path.patient_id" = "43" }\n'
    )
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{served.url}/openapi.json", "--checks", CHECKS, *EFFORT.split()),
        *("--header", f"Authorization: {api.headers['Authorization']}"),
        *("--suppress-health-check", "all", "--request-timeout", "60", "--no-shrink"),
    ]
    env = os.environ | {"no_proxy": "127.0.0.1"}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
    print(
        done.stdout, done.stderr, *(line for line in served.log.splitlines() if '"error"' in line), sep="\n"
    )
    # The jobs that it started must not reach the next test's model server.
    until(lambda: not fleet.rows("SELECT id FROM jobs WHERE phase != 'idle'"))
    for entity_id, patient_id in fleet.rows("SELECT entity_id, patient_id FROM patients"):
        fleet.client.purge_patient(entity_id=entity_id, patient_id=patient_id)
    assert done.returncode == 0
    actions = {action for (action,) in fleet.rows("SELECT action FROM access_log")}
    assert {
        "add_documents",
        "read_job",
        "export_job",
        "follow_job",
        "chat",
        "submit_job",
        "override",
    } <= actions
