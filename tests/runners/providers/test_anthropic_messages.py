from dataclasses import replace

import pytest

from runners.core.model import Fault, Message, ModelRequest, ProviderError
from tests.support import provider as model

OPENING = (
    Message("system", "Read."),
    Message("user", "The chart.", ends_prefix=True),
    Message("user", "Weight?"),
)
REQUEST = ModelRequest("claude-sonnet-5-6", OPENING)


@pytest.fixture
def server():
    with model.ModelServer(lambda _: model.call("look")) as server:
        yield server


def cached(request):
    blocks = [*request.body["system"], *(b for each in request.body["messages"] for b in each["content"])]
    return [block.get("text") or block["content"] for block in blocks if "cache_control" in block]


@pytest.mark.parametrize("on_token", [None, len])
def test_the_shared_prefix_is_cached_and_a_long_conversation_too(server, on_token):
    provider, request = server.provider("anthropic"), REQUEST
    for turn in range(4):
        said = provider.complete(request, on_token).message
        result = Message("tool", f"result {turn}", call_id=said.calls[0].id)
        request = replace(request, messages=(*request.messages, said, result))

    assert [cached(each) for each in server.requests] == [
        ["The chart."],
        ["The chart."],
        ["The chart.", "result 1"],
        ["The chart.", "result 2"],
    ]
    assert [block["type"] for block in server.requests[1].body["messages"][1]["content"]] == [
        "thinking",
        "tool_use",
    ]


def test_a_prompts_openai_model_is_refused_before_anything_is_sent(server):
    provider = server.provider("anthropic", CHARTFLEET_MODEL="")
    with pytest.raises(ProviderError, match="set CHARTFLEET_MODEL to a Claude model") as raised:
        provider.complete(replace(REQUEST, model="gpt-6.2-sol"))
    assert (raised.value.fault, server.requests) == (Fault.UNKNOWN_MODEL, [])
    assert provider.complete(REQUEST).message.calls


def test_effort_is_put_in_anthropics_terms(server):
    server.provider("anthropic").complete(replace(REQUEST, reasoning_effort="minimal", discounted=True))
    assert server.requests[0].body["output_config"] == {"effort": "low"}
    assert "service_tier" not in server.requests[0].body


def test_running_out_of_context_while_writing_is_an_overflow(server):
    server.respond = lambda _: model.raw('{"content": [], "stop_reason": "model_context_window_exceeded"}')
    with pytest.raises(ProviderError, match="context_overflow"):
        server.provider("anthropic").complete(REQUEST)
