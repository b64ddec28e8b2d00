from dataclasses import replace

import pytest

from runners.core.model import Fault, Message, ModelRequest, ProviderError
from tests.support import provider as model

CHART = Message("user", "A long chart. " * 400, ends_prefix=True)
REQUEST = ModelRequest("gpt-6.2-sol", (Message("system", "Read."), CHART, Message("user", "Weight?")))


@pytest.fixture
def server():
    with model.ModelServer(lambda _: model.call("look").but(text="Looking.")) as server:
        yield server


@pytest.mark.parametrize("on_token", [None, len])
def test_nothing_is_stored_so_reasoning_and_phase_are_replayed(server, on_token):
    provider = server.provider()
    said = provider.complete(REQUEST, on_token).message
    result = Message("tool", "177", call_id=said.calls[0].id)
    provider.complete(replace(REQUEST, messages=(*REQUEST.messages, said, result)))

    body = server.requests[1].body
    reasoning, message, call, _ = body["input"][3:]
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])
    assert reasoning["encrypted_content"].startswith("sealed_")
    assert (message["phase"], call["name"]) == ("commentary", "look")


def test_the_configured_tier_effort_limit_and_cache_key_are_sent(server):
    asked = replace(
        REQUEST, discounted=True, reasoning_effort="low", max_output_tokens=99, cache_key="agent:3"
    )
    server.provider().complete(asked)
    wanted = {"service_tier": "flex", "reasoning": {"effort": "low"}, "max_output_tokens": 99}
    assert server.requests[0].body.items() >= (wanted | {"prompt_cache_key": "agent:3"}).items()


def test_a_model_that_does_not_reason_is_sent_nothing_about_reasoning(server):
    server.provider().complete(
        replace(REQUEST, model="gpt-4o", reasoning_effort="low", max_output_tokens=99_000)
    )
    assert server.requests[0].body["max_output_tokens"] == 16_384


@pytest.mark.parametrize(
    ("asked", "marked"),
    [
        (REQUEST, [1]),
        (replace(REQUEST, model="gpt-5.4"), []),
        (replace(REQUEST, model="gpt-6.2-sol-of-another-vendor"), []),
        (replace(REQUEST, messages=(replace(CHART, text="Too short to cache."),)), []),
    ],
)
def test_the_shared_prefix_is_marked_for_models_that_cache_by_breakpoint(server, asked, marked):
    server.provider().complete(asked)
    items = server.requests[0].body["input"]
    assert [place for place, item in enumerate(items) if "prompt_cache_breakpoint" in str(item)] == marked


def test_a_refused_setting_is_named(server):
    server.respond = lambda _: model.error(400, "unsupported_value", param="reasoning.effort")
    with pytest.raises(ProviderError, match="refused `reasoning`"):
        server.provider().complete(replace(REQUEST, reasoning_effort="xhigh"))


def test_a_reply_stopped_by_the_content_filter_is_a_refusal(server):
    server.respond = lambda _: model.raw(
        '{"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}'
    )
    with pytest.raises(ProviderError) as raised:
        server.provider().complete(REQUEST)
    assert raised.value.fault is Fault.REFUSED


def test_a_server_that_will_not_stream_still_gives_its_text(server):
    server.respond = lambda _: model.raw('{"output": [{"type": "message", "content": [{"text": "177"}]}]}')
    pieces = []
    server.provider().complete(REQUEST, pieces.append)
    assert pieces == ["177"]


@pytest.mark.parametrize(
    ("suffix", "env", "path"),
    [
        ("/", {}, "/openai/v1/responses?api-version=v1"),
        ("/openai/v1/", {}, "/openai/v1/responses?api-version=v1"),
        (
            "",
            {"OPENAI_API_VERSION": "2025-04-01-preview"},
            "/openai/responses?api-version=2025-04-01-preview",
        ),
        (
            "",
            {"AZURE_OPENAI_API_KEY": "", "AZURE_OPENAI_AD_TOKEN": model.KEY},
            "/openai/v1/responses?api-version=v1",
        ),
    ],
)
def test_azure_is_reached_at_its_resource_with_its_own_key(server, suffix, env, path):
    stray = {"OPENAI_API_KEY": "sk-stray", "OPENAI_BASE_URL": f"{server.url}/stray"}
    server.provider("azure-openai", AZURE_OPENAI_ENDPOINT=server.url + suffix, **env, **stray).complete(
        REQUEST
    )
    assert server.requests[0].path == path
    assert "sk-stray" not in str(server.requests[0].headers)


def test_a_missing_azure_deployment_says_what_to_set(server):
    server.respond = lambda _: model.error(404, "DeploymentNotFound")
    with pytest.raises(ProviderError, match=r"deployment named 'gpt-6\.2-sol': set CHARTFLEET_MODEL"):
        server.provider("azure-openai").complete(REQUEST)
