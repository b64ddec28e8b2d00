import json

import pytest
from typer.testing import CliRunner

from chartfleet_cli.commands.regrade import app
from tests.support.review import NOTE, Desk


@pytest.mark.parametrize("broker", [None, "redis://127.0.0.1:1/0"])
def test_with_no_broker_it_says_how_to_run_what_would_wait_for_ever(tmp_path, broker):
    with Desk(url := f"sqlite:///{tmp_path}/chartfleet.db") as desk:
        desk.add(NOTE)
        desk.fill()
    env = {"CHARTFLEET_DATABASE_URL": url, "CHARTFLEET_BROKER_URL": broker}
    done = CliRunner().invoke(app, ["regrade", "--entity", "acme", "--mode", "gates", "--json"], env=env)
    advice = f"regrade resume {json.loads(done.stdout)['regrade_id']} --entity acme --wait"
    assert (advice in " ".join(done.stderr.split())) == (broker is None)


def test_a_dry_run_counts_a_late_fax_and_says_when_nothing_matches(tmp_path):
    with Desk(url := f"sqlite:///{tmp_path}/chartfleet.db") as desk:
        desk.add(NOTE)
        desk.fill()
        desk.add("Wt 181", "fax", read=False)

    def dry_run(*options):
        arguments = ["regrade", "--entity", "acme", "--stale", "--dry-run", "--json", *options]
        done = CliRunner().invoke(app, arguments, env={"CHARTFLEET_DATABASE_URL": url})
        return json.loads(done.stdout)["selected"], "No current answer matches" in done.stderr

    assert (dry_run(), dry_run("--form", "intake.yaml")) == ((2, False), (0, True))
