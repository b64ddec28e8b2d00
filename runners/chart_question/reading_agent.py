"""Runs any agent that reads the selected documents: the auditor, a gatherer or the chat's researcher."""

from collections.abc import Mapping
from dataclasses import replace

from runners.chart_question.stage import Prepared
from runners.core.agent import Agent
from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.loop import LOOKUP_AND_ANSWER
from runners.core.tool import A


def read_and_answer(
    agent: Agent[A],
    prepared: Prepared,
    ctx: RunContext,
    shown: Shown,
    variables: Mapping[str, str] | None = None,
    max_steps: int | None = None,
) -> A:
    agent = replace(agent, tools=prepared.tools)
    talk = agent.start({**prepared.variables, **(variables or {})}, ctx)
    talk.shown, talk.steps_left = shown, min(talk.steps_left, max_steps or talk.steps_left)
    shown.add(*prepared.preloaded)
    answer, call = agent.answer(talk, ctx)
    if not shown and ctx.config.loop.require_chart_read and talk.steps_left >= LOOKUP_AND_ANSWER:
        talk.push_back(call, "Refused: you have read no document. Use fetch_document, then answer again.")
        answer, _ = agent.answer(talk, ctx)
    return answer
