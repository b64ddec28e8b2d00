"""chartfleet prompts: look at prompts, and move them between snapshots, local copies and the hub."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from chartfleet.contracts.errors import BadInput
from chartfleet_cli import options
from chartfleet_cli.output import AsJson, console, plain, print_json, say

if TYPE_CHECKING:
    from prompts.hub import Hub

app = typer.Typer()
group = typer.Typer(help="Look at, edit and publish prompts.", no_args_is_help=True)
app.add_typer(group, name="prompts")

Name = Annotated[str, typer.Argument(help="A name from `chartfleet prompts list`.")]
Names = Annotated[list[str] | None, typer.Argument(help="Which prompts. Default: all.", show_default=False)]


@group.command("list")
def list_prompts(
    tag: Annotated[str, typer.Option(help="List the prompts that carry this tag.")] = "chartfleet",
    as_json: AsJson = False,
) -> None:
    """List the prompts, and where each resolves from."""
    from prompts import files
    from prompts.hub import HubDown
    from prompts.resolve import resolve
    from settings.langsmith import hub_on

    known = files.names()
    tagged = {n for n in known if tag in (files.TAG, *files.PromptFile.read(files.snapshot_path(n)).tags)}
    try:
        tagged.update(_hub().names(tag) if hub_on() else ())
    except HubDown as error:
        say(f"Listing snapshots alone: {error}", "yellow")
    rows = []
    for name in sorted(tagged):
        row: dict[str, object] = {"name": name, "source": "hub only", "model": None, "version": None}
        if name in known:
            revision = resolve(name)
            row |= {"source": revision.source, "model": revision.model, "version": revision.version}
        rows.append(row)
    if as_json:
        print_json({"prompts": rows})
        return
    table = Table("Name", "Source", "Model", "Version", box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(plain(cell or "") for cell in row.values()))
    console().print(table)


@group.command()
def show(
    name: Name,
    var: Annotated[
        list[str] | None, typer.Option(metavar="NAME=TEXT", help="Render a variable. No model is called.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the revision that a job would pin now."""
    from prompts.resolve import resolve
    from prompts.template import variables
    from settings.environment import Settings

    revision = resolve(name)
    names = sorted({each for message in revision.messages for each in variables(message.text)})
    values = {each: f"{{{each}}}" for each in names}
    for key, equals, text in (each.partition("=") for each in var or ()):
        if not equals or key not in names:
            raise BadInput(f"--var takes NAME=TEXT, and {name} has the variables {', '.join(names)}")
        values[key] = text
    messages = [
        {"role": message.role, "text": message.text.format_map(values) if var else message.text}
        for message in revision.messages
    ]
    about = revision.model_dump(exclude={"messages"}) | {"version": revision.version, "variables": names}
    about["model"] = Settings.load().model or revision.model
    if as_json:
        print_json(about | {"messages": messages})
        return
    out = console()
    for key, value in (about | {"variables": ", ".join(names)}).items():
        out.print(plain(f"{key}: {'unset' if value is None else value}"))
    for message in messages:
        out.print(plain(f"\n[{message['role']}]", "bold"))
        out.print(plain(message["text"]), soft_wrap=True)


@group.command()
def hydrate(
    names: Names = None,
    force: Annotated[bool, typer.Option("--force", help="Replace copies that have edits.")] = False,
) -> None:
    """Make local copies to edit, from the hub if it is on, else from the snapshots."""
    from prompts import workflow
    from settings.environment import Settings
    from settings.langsmith import hub_on

    settings, hub = Settings.load(), _hub() if hub_on() else None
    _each(names, lambda name: workflow.hydrate(name, settings, hub, force=force))
    if settings.environment != "development":
        say(f"Jobs ignore local copies while CHARTFLEET_ENVIRONMENT is {settings.environment}.", "yellow")


@group.command()
def push(
    names: Names = None,
    every: Annotated[bool, typer.Option("--all", help="Push every edited copy, as no name does.")] = False,
) -> None:
    """Push edited local copies as the hub's latest commits. The production tag does not move."""
    from prompts import files, workflow
    from settings.environment import Settings

    settings = Settings.load()
    if every or not names:
        names = [name for name in files.names() if workflow.edited(name, settings)]
    if not names:
        say("No local copy has edits. Make one with chartfleet prompts hydrate NAME.")
        return
    hub = _hub()
    _each(names, lambda name: workflow.push(name, settings, hub))


@group.command()
def migrate(names: Names = None) -> None:
    """Push snapshots to the hub. A prompt's first commit is tagged production."""
    from prompts import workflow

    hub = _hub()
    _each(names, lambda name: workflow.migrate(name, hub))


@group.command()
def sync(names: Names = None) -> None:
    """Refresh snapshots, model included, from the hub's production tag."""
    from prompts import files, workflow

    hub = _hub()
    for name in () if names else sorted({*hub.names(files.TAG)} - {*files.names()}):
        say(f"{name}: in the hub, but this release has no such prompt", "yellow")
    _each(names, lambda name: workflow.sync(name, hub))


@group.command()
def improve(
    name: Name,
    labels: Annotated[Path, typer.Option(help="A labelled file of invented cases.", show_default=False)],
    checkout: Annotated[Path, typer.Option(help="The git checkout that holds the prompt.")] = Path(),
    branch: Annotated[str | None, typer.Option(help="The new branch. Default: prompts/NAME-TIME.")] = None,
    trials: Annotated[int, typer.Option(min=0, max=50, help="Evaluations that the agent may spend.")] = 6,
    editor_model: Annotated[str | None, typer.Option(help="Default: the model that runs the prompt.")] = None,
    allow: Annotated[list[str] | None, typer.Option(help="A whole command that the agent may run.")] = None,
    env: Annotated[list[str] | None, typer.Option(help="A further variable that the provider needs.")] = None,
    sets: options.Sets = None,
    as_json: AsJson = False,
) -> None:
    """Have an agent edit a prompt, and commit to a new branch only if the score rose."""
    from chartfleet_cli.improve.checkout import worktree
    from chartfleet_cli.improve.improve_runner import improve
    from chartfleet_cli.improve.scoring import Scorer
    from chartfleet_cli.improve.workspace import Workspace
    from prompts import files
    from runners.core.tool import ToolError
    from runners.providers.registry import load_provider
    from settings.environment import Settings

    def confirm(question: str) -> bool:
        return sys.stdin.isatty() and typer.confirm(question, err=True)

    files.snapshot_path(name)
    settings = Settings.load()
    if settings.provider == "local" or not (provider := load_provider(settings)).calls_tools:
        raise BadInput("the editor needs a model that calls tools; set CHARTFLEET_PROVIDER to one")
    scorer = Scorer(labels.resolve(), [f"--set={each}" for each in sets or ()], env or ())
    with worktree(checkout, name, branch or f"prompts/{name}-{time.strftime('%Y%m%d-%H%M%S')}") as tree:
        try:
            space = Workspace(tree, name, scorer, confirm, trials, allow or ())
        except ToolError as error:
            raise BadInput(str(error)) from None
        outcome = improve(space, provider, editor_model or settings.model)
    if as_json:
        print_json(outcome)
    else:
        ending = (
            f"After: {outcome.after}, on {outcome.branch}" if outcome.branch else "Nothing was committed."
        )
        for line in filter(None, [*outcome.notes, outcome.discarded, f"Before: {outcome.before}", ending]):
            console().print(plain(line), soft_wrap=True)
    raise typer.Exit(0 if outcome.branch else 1)


def _hub() -> Hub:
    from prompts.hub import Hub
    from settings.langsmith import LangSmith

    return Hub(LangSmith.from_environment())


def _each(names: Sequence[str] | None, step: Callable[[str], str]) -> None:
    """One faulty prompt does not stop the others, but a mistyped name stops all before any starts."""
    from prompts import files

    for name in names or ():
        files.snapshot_path(name)
    faults = []
    for name in names or files.names():
        try:
            console().print(plain(f"{name}: {step(name)}"), soft_wrap=True)
        except (BadInput, OSError) as error:
            faults.append(f"{name}: {error}")
    if faults:
        raise BadInput("\n".join(faults))
