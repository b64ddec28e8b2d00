"""Commands for the operator: schema, health, spending and retention."""

import datetime as dt
import sys
from typing import Annotated

import typer

import chartfleet
from chartfleet.contracts.errors import BadInput
from chartfleet.contracts.usage import Budget
from chartfleet_cli import display, options
from chartfleet_cli.output import AsJson, Entity, console, plain, print_json, say

app = typer.Typer()
db = typer.Typer(help="The database's schema.", no_args_is_help=True)
app.add_typer(db, name="db")


@db.command()
def upgrade() -> None:
    """Bring the database to this release's schema. SQLite does so by itself."""
    from chartfleet.environment import SharedSettings
    from chartfleet.store import schema
    from chartfleet.store.database import Database

    database = Database(SharedSettings.load().database_url)
    schema.upgrade(database)
    say(f"The schema is at revision {schema.revision(database)}.")


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the broker, Redis's persistence, the schema, workers, the provider and the timeouts."""
    from tasks.doctor import examine

    findings = examine()
    if as_json:
        print_json({"checks": findings})
    else:
        table = display.table("Check", "State", "Detail")
        for each in findings:
            colour = {"ok": "green", "warn": "yellow", "fail": "red"}[each.state]
            table.add_row(each.check, plain(each.state, colour), plain(each.detail))
        console().print(table)
    raise typer.Exit(any(each.state == "fail" for each in findings))


@app.command()
def usage(
    by: Annotated[
        list[str] | None, typer.Option(help="entity, patient, model or day. Default: day,model.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE")] = None,
    entity: Entity = "default",
    as_json: AsJson = False,
) -> None:
    """Report an entity's model calls, tokens and cost."""
    with chartfleet.Client() as client:
        rows = client.usage(
            entity_id=entity,
            by=",".join(by or ["day", "model"]).split(","),
            since=options.day(since, "--since") if since else None,
            until=options.day(until, "--until") if until else None,
        )
    if as_json:
        return print_json({"usage": rows})
    table = display.table(
        "Entity", "Day", "Patient", "Model", "Calls", "Input", "Of it cached", "Output", "Cost"
    )
    for row in rows:
        keys = (each or "" for each in (row.entity_id, row.day, row.patient_id, row.model))
        counts = (f"{count:,}" for count in row.usage.model_dump().values())
        table.add_row(*map(plain, (*keys, *counts, "no price" if row.cost is None else f"{row.cost:,.4f}")))
    return console().print(table)


@app.command()
def budget(
    max_tokens: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    lift: Annotated[bool, typer.Option("--lift", help="Remove the cap.")] = False,
    entity: Entity = "default",
) -> None:
    """Cap what an entity spends in a calendar month. Its jobs pause at the cap."""
    cap = options.budget(max_tokens, max_cost)
    if bool(cap) == lift:
        raise BadInput("give --max-tokens or --max-cost, or else --lift")
    with chartfleet.Client() as client:
        client.set_budget(entity_id=entity, budget=cap or Budget())
    say("Done. Jobs that a budget paused go on with `chartfleet resume all`.")


@app.command()
def purge(
    patient: Annotated[str | None, typer.Option(help="Delete all that is held about this patient.")] = None,
    older_than: Annotated[
        int | None,
        typer.Option(metavar="DAYS", min=0, max=36_500, help="Delete drafts and evidence past this age."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    entity: Entity = "default",
    as_json: AsJson = False,
) -> None:
    """Delete a patient, or old evidence, for good."""
    if (patient is None) == (older_than is None):
        raise BadInput("give either --patient ID or --older-than DAYS")
    if sys.stdin.isatty() and not yes:
        typer.confirm("This cannot be undone. Go on?", abort=True, err=True)
    with chartfleet.Client() as client:
        if patient is None:
            counts = {
                "items": client.purge_evidence(
                    entity_id=entity, older_than=dt.timedelta(days=older_than or 0)
                )
            }
        else:
            counts = {"jobs": client.purge_patient(entity_id=entity, patient_id=patient)}
    if as_json:
        print_json(counts)
    else:
        say(
            f"Purged the patient and {counts['jobs']} jobs."
            if patient
            else f"Purged the evidence of {counts['items']} items."
        )
