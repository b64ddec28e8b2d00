"""The editor's tools. Each is a few lines over the checkout or the workspace, which hold the rules."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from chartfleet.evaluation.report import Report
from chartfleet_cli.improve import processes
from chartfleet_cli.improve.scoring import summary
from chartfleet_cli.improve.workspace import Workspace
from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.tool import A, Arguments, Tool, ToolError

EVAL = "chartfleet eval"
COMMAND_S = 600
MAX_RESULT_CHARS = 40_000
MAX_MISTAKES = 40


class ReadFile(Arguments):
    path: str
    first_line: int | None = Field(None, ge=1)


class WriteFile(Arguments):
    path: str
    text: str


class ListFiles(Arguments):
    folder: str | None = None


class SearchFiles(Arguments):
    text: str = Field(min_length=1, max_length=500)
    folder: str | None = None


class ApplyPatch(Arguments):
    patch: str


class RunCommand(Arguments):
    command: str


class Git(Arguments):
    action: Literal["status", "diff", "checkout", "commit", "pull", "push"]
    ref: str | None = Field(
        None, description="For checkout: the commit to take the prompt from. Default: HEAD."
    )
    message: str | None = Field(None, max_length=4000, description="For commit.")


@dataclass
class WorkspaceTool(Tool[A]):
    name: str
    description: str
    arguments: type[A]
    work: Callable[[A], str]

    def call(self, arguments: A, ctx: RunContext, shown: Shown) -> str:
        # An evaluation or a person's answer may take long, and each process has a limit of its own.
        with ctx.budget.stopped():
            text = self.work(arguments)
        cut = f"\n[cut after {MAX_RESULT_CHARS:,} characters]" if len(text) > MAX_RESULT_CHARS else ""
        return text[:MAX_RESULT_CHARS] + cut or "(nothing)"


def describe(report: Report) -> str:
    mistakes = [json.dumps(each.model_dump(mode="json")) for each in report.mistakes[:MAX_MISTAKES]]
    return "\n".join([f"Score: {summary(report)}. Items missed: {len(report.mistakes)}.", *mistakes])


def workspace_tools(space: Workspace) -> list[Tool[Any]]:
    checkout = space.checkout

    def within(folder: str | None) -> str:
        return f":(literal){checkout.locate(folder or '.')}"

    def read(asked: ReadFile) -> str:
        return "".join(checkout.read(asked.path).splitlines(keepends=True)[(asked.first_line or 1) - 1 :])

    def list_files(asked: ListFiles) -> str:
        return checkout.git("ls-files", "--", within(asked.folder))

    def search(asked: SearchFiles) -> str:
        return checkout.git("grep", "-FIin", "-e", asked.text, "--", within(asked.folder))

    def write(asked: WriteFile) -> str:
        checkout.write(asked.path, asked.text)
        return changed()

    def patch(asked: ApplyPatch) -> str:
        checkout.apply(asked.patch)
        return changed()

    def changed() -> str:
        try:
            space.edited()
        except ToolError as error:
            return f"Saved, but it cannot be run until this is mended: {error}"
        return "Saved."

    def run(asked: RunCommand) -> str:
        if asked.command == EVAL:
            return f"{describe(space.trial())}\nEvaluations left: {space.trials_left}."
        if asked.command not in space.commands:
            raise ToolError(f"that is not an allowed command. They are, word for word: {allowed}")
        done = processes.run(shlex.split(asked.command), checkout.root, processes.environment(), COMMAND_S)
        return f"Exit status {done.returncode}\n{done.stdout}{done.stderr}"

    def git(asked: Git) -> str:
        actions: dict[str, Callable[[], str]] = {
            "status": lambda: checkout.git("status", "--short", "--branch"),
            "diff": lambda: checkout.git("diff", "--no-ext-diff", "HEAD"),
            "checkout": lambda: space.restore(asked.ref or "HEAD"),
            "commit": lambda: space.commit(asked.message or ""),
            "pull": space.pull,
            "push": space.push,
        }
        return actions[asked.action]()

    allowed = json.dumps([EVAL, *space.commands])
    return [
        WorkspaceTool("read_file", "Read a file of the checkout.", ReadFile, read),
        WorkspaceTool("write_file", "Replace the whole of the prompt's file.", WriteFile, write),
        WorkspaceTool("list_files", "List the tracked files in a folder, or all.", ListFiles, list_files),
        WorkspaceTool(
            "search_files", "Find literal text, in any case, in tracked files.", SearchFiles, search
        ),
        WorkspaceTool(
            "apply_patch",
            "Apply a unified diff, with a/ and b/ paths, to the prompt's file.",
            ApplyPatch,
            patch,
        ),
        WorkspaceTool("run_command", f"Run one of these, word for word: {allowed}", RunCommand, run),
        WorkspaceTool(
            "git",
            "status and diff show your edits. checkout takes the prompt from a commit. commit measures "
            "it, and commits only if the score rose. pull works before you edit. push asks a person.",
            Git,
            git,
        ),
    ]
