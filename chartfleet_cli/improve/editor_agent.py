"""The agent that edits a prompt."""

from pydantic import Field

from chartfleet_cli.improve.editor_prompt import PROMPT
from chartfleet_cli.improve.workspace import Workspace
from chartfleet_cli.improve.workspace_tool import describe, workspace_tools
from runners.core.agent import Agent, AnswerTool
from runners.core.context import RunContext
from runners.core.tool import Arguments


class Finish(Arguments):
    message: str = Field(
        max_length=4000, description="A commit message: an imperative subject, then what you changed and why."
    )


def edit(space: Workspace, ctx: RunContext) -> str:
    """Let the agent work, and return its account of what it did."""
    agent = Agent(PROMPT, AnswerTool("finish", "End the work.", Finish), workspace_tools(space))
    variables = {
        "name": space.name,
        "path": space.checkout.prompt,
        "trials": str(space.trials_left),
        "baseline": describe(space.before.report),
    }
    answer, _ = agent.answer(agent.start(variables, ctx), ctx)
    return answer.message
