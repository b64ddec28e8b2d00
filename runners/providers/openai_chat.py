"""`openai-chat`: Chat Completions, as vLLM, Ollama and llama.cpp serve it."""

from collections.abc import Iterator
from dataclasses import replace

import openai

from chartfleet.contracts.usage import Usage
from runners.core.model import Fault, Message, ModelRequest, ProviderError, ToolCall
from runners.providers.calls import (
    after_thinking,
    arguments_json,
    call_written_as_text,
    new_call_id,
    tool_call,
)
from runners.providers.openai_client import openai_client
from runners.providers.remote import Json, RemoteProvider
from runners.providers.schemas import function_of
from settings.capabilities import capabilities
from settings.environment import Settings

_FINISHES = {
    "length": Fault.CUT_OFF,
    "content_filter": Fault.REFUSED,
    "error": Fault.SERVER_ERROR,
    "abort": Fault.SERVER_ERROR,
}


class ChatProvider(RemoteProvider):
    name = "openai-chat"
    path = "/chat/completions"
    key_variable = "OPENAI_API_KEY"
    address_variable = "OPENAI_BASE_URL"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, openai, openai_client(self.name))

    def body(self, request: ModelRequest, stream: bool) -> Json:
        # OpenAI's reasoning models refuse the older name for the limit, and Ollama ignores the newer.
        limit = "max_completion_tokens" if capabilities(request.model).vendor == "openai" else "max_tokens"
        return {
            "model": request.model,
            "tools": [{"type": "function", "function": function_of(tool)} for tool in request.tools] or None,
            "messages": [_turn(message) for message in request.messages],
            "store": False,
            limit: request.max_output_tokens,
            "temperature": request.temperature,
            "reasoning_effort": request.reasoning_effort,
            "prompt_cache_key": request.cache_key,
            "service_tier": "flex" if request.discounted else None,
            "stream": stream or None,
            "stream_options": {"include_usage": True} if stream else None,
        }

    def assemble(self, events: Iterator[Json], payload: Json) -> Iterator[str]:
        calls: dict[object, Json] = {}
        texts: list[str] = []
        finish, refused, done, thinking = None, False, False, _Thinking()
        for event in events:
            if done := event["type"] == "done":
                break
            payload["usage"] = event.get("usage") or payload.get("usage")
            for choice in (event.get("choices") or [])[:1]:
                delta = choice.get("delta") or {}
                finish = choice.get("finish_reason") or finish
                refused = refused or bool(delta.get("refusal"))
                for piece in delta.get("tool_calls") or ():
                    _add_piece(calls, piece)
                if delta.get("content"):
                    texts.append(delta["content"])
                    yield thinking.past(delta["content"])
        if not (finish or done):
            raise ProviderError(Fault.CONNECTION_RESET)
        message = {"content": "".join(texts), "refusal": refused, "tool_calls": list(calls.values())}
        payload["choices"] = [{"message": message, "finish_reason": finish}]

    def message(self, payload: Json, request: ModelRequest) -> Message:
        choice = payload["choices"][0]
        if fault := _FINISHES.get(choice.get("finish_reason")):
            raise ProviderError(fault)
        said = choice["message"]
        if said.get("refusal"):
            raise ProviderError(Fault.REFUSED)
        content = said.get("content") or ""
        text = after_thinking(
            content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
        )
        calls: dict[str, ToolCall] = {}
        for each in said.get("tool_calls") or ():
            function = each["function"]
            call = tool_call(each.get("id"), function.get("name"), function.get("arguments"), request.tools)
            # Some servers give every call the same id.
            call = replace(call, id=new_call_id()) if call.id in calls else call
            calls[call.id] = call
        if not calls and (written := call_written_as_text(text, request.tools)):
            return Message("assistant", calls=(written,))
        return Message("assistant", text, tuple(calls.values()))

    def usage(self, reported: Json) -> Usage:
        return Usage(
            calls=1,
            input_tokens=reported["prompt_tokens"],
            cached_tokens=(reported.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
            output_tokens=reported.get("completion_tokens") or 0,
        )


class _Thinking:
    """Keeps a leading <think> block out of a stream."""

    def __init__(self) -> None:
        self._held: str | None = ""

    def past(self, text: str) -> str:
        if self._held is None:
            return text
        self._held += text
        if "<think>".startswith(self._held.lstrip()) or not (reply := after_thinking(self._held)):
            return ""
        self._held = None
        return reply


def _add_piece(calls: dict[object, Json], piece: Json) -> None:
    """Add a fragment to its call. Servers that number no fragments start each call with its id or name."""
    function = piece.get("function") or {}
    starts = piece.get("id") or function.get("name")
    index = piece.get("index", len(calls) if starts else len(calls) - 1)
    call = calls.setdefault(index, {"id": piece.get("id"), "function": {"name": None, "arguments": ""}})
    call["function"]["name"] = call["function"]["name"] or function.get("name")
    if isinstance(arguments := function.get("arguments") or "", str):
        call["function"]["arguments"] += arguments
    else:
        call["function"]["arguments"] = arguments


def _turn(message: Message) -> Json:
    turn: Json = {"role": message.role, "content": message.text}
    if message.role == "tool":
        turn["tool_call_id"] = message.call_id
    if message.calls:
        turn["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": arguments_json(call)},
            }
            for call in message.calls
        ]
    return turn
