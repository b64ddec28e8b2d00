import json
from dataclasses import replace

import pytest

from runners.core.model import Message, ModelRequest, ProviderError, ToolSpec
from tests.support import provider as model


def tool(name, *required):
    properties = {each: {"type": "string"} for each in (*required, "note")}
    return ToolSpec(name, "", {"type": "object", "properties": properties, "required": list(required)})


TOOLS = (tool("search", "query"), tool("browse", "query"), tool("submit", "value"))
REQUEST = ModelRequest("llama", (Message("user", "Weight?"),), TOOLS)


@pytest.fixture
def server():
    with model.ModelServer() as server:
        yield server


def said(server, reply, on_token=None, request=REQUEST):
    server.respond = lambda _: reply
    return server.provider("openai-chat").complete(request, on_token).message


@pytest.mark.parametrize(
    "reply",
    [
        model.calls(("submit", '```json\n{"value": "177"}\n```')),
        model.calls(("submit", '<think>Maybe {"value": "1"}</think>{"value": "177"}')),
        model.text('<think>Hm.</think>\n```json\n{"name": "submit", "arguments": {"value": "177"}}\n```'),
        model.text('<tool_call>\n{"name": "submit", "arguments": "{\\"value\\": \\"177\\"}"}\n</tool_call>'),
        model.text('{"type": "function", "name": "submit", "parameters": {"value": "177"}}'),
        model.text('{"value": "177"}'),
    ],
)
def test_a_call_in_a_wrapper_is_salvaged(server, reply):
    assert [(call.name, call.arguments) for call in said(server, reply).calls] == [
        ("submit", {"value": "177"})
    ]


@pytest.mark.parametrize(
    "words",
    [
        'I would not say {"value": "177"}.',
        '```json\n{"value": "177"}\n```\nor\n```json\n{"value": "180"}\n```',
        '<think>{"value": "177"}',
        '{"value": "177"',
        '{"query": "fits two tools"}',
        '{"name": "not_offered", "arguments": {}}',
        "{}",
    ],
)
def test_anything_doubtful_stays_prose(server, words):
    assert said(server, model.text(words)).calls == ()


@pytest.mark.parametrize("arguments", ['{"value": "177"}{"value": "180"}', '{"value": NaN}', "[" * 5000])
def test_arguments_are_never_repaired(server, arguments):
    with pytest.raises(ProviderError, match="malformed"):
        said(server, model.calls(("submit", arguments)))


def test_thinking_is_kept_out_of_the_stream(server):
    pieces = []
    message = said(server, model.text("\n<think>She might weigh 180.</think>\n\n177 lb <b>"), pieces.append)
    assert "".join(pieces) == message.text == "177 lb <b>"


def test_streamed_calls_without_numbers_or_distinct_ids_are_kept_apart(server):
    pieces = [{"id": "0", "function": {"name": "search", "arguments": {"query": each}}} for each in "ab"]
    events = [{"choices": [{"delta": {"tool_calls": [each]}}]} for each in pieces]
    stream = "".join(f"data: {json.dumps(each)}\n\n" for each in events) + "data: [DONE]\n\n"
    calls = said(server, model.raw(stream, "text/event-stream"), len).calls
    assert [call.arguments["query"] for call in calls] == ["a", "b"]
    assert calls[0].id != calls[1].id


@pytest.mark.parametrize(("name", "key"), [("llama", "max_tokens"), ("o3", "max_completion_tokens")])
def test_the_output_limit_goes_by_the_name_that_the_model_knows(server, name, key):
    said(server, model.text("a"), request=replace(REQUEST, model=name))
    assert server.requests[0].body[key] == 8192


def test_a_local_server_needs_no_key(server):
    with pytest.raises(ProviderError):
        server.provider("openai-chat", OPENAI_API_KEY="").complete(REQUEST)
    assert server.requests[0].headers["authorization"] == "Bearer none"
