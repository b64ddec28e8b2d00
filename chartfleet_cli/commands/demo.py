"""The demo: an invented chart, through the production code path."""

import datetime as dt
from pathlib import Path
from typing import Annotated

import typer

from chartfleet.contracts.documents import ReadOptions
from chartfleet_cli import display, patients
from chartfleet_cli.output import AsJson, print_json, say

app = typer.Typer()

FILES = Path(__file__).parent.parent / "demo"
ENTITY = "default"


@app.command()
def demo(
    as_json: AsJson = False,
    serve: Annotated[bool, typer.Option("--serve", help="Then open the results in the review page.")] = False,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port for --serve.")] = 8000,
) -> None:
    """Fill an intake form and audit an invented home-health chart. It needs no key and no server."""
    from chartfleet.client import JobOptions
    from chartfleet_cli import showcase
    from chartfleet_cli.fleet import connected

    if serve:
        showcase.check(port)
    patient = patients.add(ENTITY, None, [FILES / "chart"], None, ReadOptions())
    facts = JobOptions(as_of=dt.date(2026, 4, 15), dates={"start_of_care": dt.date(2026, 3, 2)})
    with connected() as client:
        say(f"Filling {FILES / 'intake.yaml'} from {FILES / 'chart'}", "bold")
        form = display.follow(
            client.fill_form(entity_id=ENTITY, patient_id=patient, form=FILES / "intake.yaml", **facts)
        )
        if not as_json:
            display.show(form.model_copy(update={"notices": []}), False)
        say(f"\nAuditing the same chart with {FILES / 'audit.yaml'}", "bold")
        audit = display.follow(
            client.audit(entity_id=ENTITY, patient_id=patient, questions=FILES / "audit.yaml", **facts)
        )
        if as_json:
            print_json({"form": form, "audit": audit})
            display.warn(audit)
        else:
            display.show(audit, False)
        if serve:
            showcase.serve(client, ENTITY, port)
    display.exit_by(form)
    display.exit_by(audit)
