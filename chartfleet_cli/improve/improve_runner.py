"""One improvement, from the first measurement to the last."""

from dataclasses import dataclass

from chartfleet.contracts.config import RunConfig
from chartfleet_cli.improve import editor_prompt
from chartfleet_cli.improve.editor_agent import edit
from chartfleet_cli.improve.scoring import summary
from chartfleet_cli.improve.workspace import Workspace
from runners.core.context import RunContext
from runners.core.model import Provider
from runners.core.runner import Runner
from runners.core.tool import ToolError
from runners.retrieval.chart import IndexedChart

_CONFIG = {
    "loop": {"max_steps": 120},
    "timeouts": {"item_s": 3600, "call_s": 600},
    "model": {"max_output_tokens": 32_000},
}


class ImproveRunner(Runner[Workspace, str]):
    name = "prompt-improve"

    def execute(self, inputs: Workspace, ctx: RunContext) -> str:
        return edit(inputs, ctx)


@dataclass(frozen=True)
class Improvement:
    branch: str | None
    """Where the commits are. None if the score did not rise."""
    before: str
    after: str
    notes: list[str]
    discarded: str
    """The diff of an edit that was not committed."""


def improve(space: Workspace, provider: Provider, model: str | None = None) -> Improvement:
    notes = ["Every item is already right, so there is nothing to gain. Add harder cases."]
    if space.before.report.mistakes:
        prompt = editor_prompt.revision(model or space.before.revision.model)
        ctx = RunContext(
            provider,
            IndexedChart(()),
            RunConfig().override(_CONFIG),
            entity_id="development",
            prompts={prompt.name: prompt},
        )
        run = ImproveRunner().run(space, ctx)
        notes = [f"The editor stopped early: {run.error}" if run.error else run.result or ""]
        # An edit is judged by its score, however the editor came to stop.
        if space.checkout.git("diff", "--name-only", "HEAD", "--", space.checkout.prompt):
            try:
                notes.append(space.commit(run.result or "", last=True))
            except ToolError as error:
                notes.append(f"The last edit was not committed: {error}")
    return Improvement(
        branch=space.checkout.branch if space.improved else None,
        before=summary(space.before.report),
        after=summary(space.best.report),
        notes=notes,
        discarded=space.checkout.git("diff", "--no-ext-diff", "HEAD", "--", space.checkout.prompt),
    )
