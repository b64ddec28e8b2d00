"""How a prompt's name becomes a revision."""

import json
from functools import cache
from importlib.resources import files

from chartfleet.contracts.prompts import PromptRevision, Template


@cache
def resolve(name: str) -> PromptRevision:
    stored = json.loads((files("prompts") / "snapshots" / f"{name}.json").read_text(encoding="utf-8"))
    messages = tuple(
        Template(role=each["role"], text="\n".join(each["lines"])) for each in stored["messages"]
    )
    return PromptRevision(
        name=name, messages=messages, model=stored["model"], temperature=stored["temperature"]
    )
