"""A revision as the hub stores it: LangChain's JSON for a chat template piped into a model.

A manifest is read as plain data. Loading it with LangChain would construct whatever classes it names.
"""

from collections.abc import Mapping
from typing import Any

from chartfleet.contracts.base import parse
from chartfleet.contracts.errors import BadInput
from chartfleet.contracts.prompts import PromptRevision
from prompts.template import check, variables

Node = Mapping[str, Any]

_CLASSES = {"system": "SystemMessagePromptTemplate", "user": "HumanMessagePromptTemplate"}
_ROLES = {name: role for role, name in _CLASSES.items()} | {"SystemMessage": "system", "HumanMessage": "user"}
_MODEL_KEYS = ("model", "model_name", "deployment_name", "azure_deployment", "model_id")


def to_manifest(revision: PromptRevision) -> Node:
    messages = [
        _node(
            f"langchain.prompts.chat.{_CLASSES[message.role]}",
            prompt=_node(
                "langchain.prompts.prompt.PromptTemplate",
                input_variables=sorted(variables(message.text)),
                template=message.text,
                template_format="f-string",
            ),
        )
        for message in revision.messages
    ]
    names = {name for message in revision.messages for name in variables(message.text)}
    prompt = _node(
        "langchain.prompts.chat.ChatPromptTemplate", input_variables=sorted(names), messages=messages
    )
    sampling = {} if revision.temperature is None else {"temperature": revision.temperature}
    model = _node("langchain.chat_models.openai.ChatOpenAI", model=revision.model, **sampling)
    bound = _node("langchain.schema.runnable.RunnableBinding", bound=model, kwargs={})
    return _node("langsmith.playground.PromptPlayground", first=prompt, last=bound)


def from_manifest(manifest: Node, snapshot: PromptRevision) -> PromptRevision:
    """Raises BadInput unless it can stand in for `snapshot`, whose model serves if it names none."""
    try:
        top = manifest["kwargs"]
        messages = [_message(each) for each in top.get("first", manifest)["kwargs"]["messages"]]
        models = map(_model, filter(None, [*(top.get("middle") or ()), top.get("last")]))
        model, temperature = next(filter(None, models), (snapshot.model, snapshot.temperature))
    except (AttributeError, LookupError, TypeError):
        raise BadInput("it is not a chat prompt of system and user text") from None
    described = {"name": snapshot.name, "messages": messages, "model": model, "temperature": temperature}
    revision = parse(PromptRevision, described | {"source": "hub"}, "prompt")
    check(revision, snapshot)
    return revision


def _node(path: str, /, **arguments: object) -> Node:
    return {"lc": 1, "type": "constructor", "id": path.split("."), "kwargs": arguments}


def _message(node: Node) -> dict[str, str]:
    role, arguments = _ROLES[node["id"][-1]], node["kwargs"]
    if "prompt" not in arguments:
        return {"role": role, "text": arguments["content"].replace("{", "{{").replace("}", "}}")}
    parts = arguments["prompt"] if isinstance(arguments["prompt"], list) else [arguments["prompt"]]
    if any(part["kwargs"].get("template_format", "f-string") != "f-string" for part in parts):
        raise BadInput("its template format must be f-string")
    return {"role": role, "text": "\n".join(part["kwargs"]["template"] for part in parts)}


def _model(node: Node) -> tuple[object, object] | None:
    arguments = node.get("kwargs") or {}
    if "bound" in arguments:
        arguments = {**arguments["bound"]["kwargs"], **(arguments.get("kwargs") or {})}
    name = next(filter(None, map(arguments.get, _MODEL_KEYS)), None)
    return (name, arguments.get("temperature")) if name else None
