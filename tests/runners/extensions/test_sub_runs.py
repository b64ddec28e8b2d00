import gevent
import pytest

from chartfleet.contracts.flags import Reason
from chartfleet.contracts.prompts import PromptRevision, Template
from runners.core import tracing
from runners.core.agent import Agent
from runners.core.prompt import Prompt
from runners.form_fill.submit_answer_tool import SUBMIT_ANSWER
from runners.tools.fetch_document_tool import FetchDocument
from tests.support.agents import (
    ADMISSION,
    VISIT,
    Model,
    context,
    fetch,
    fill,
    graded,
    submit,
    tool_names,
    use,
)
from tests.support.langsmith import FakeLangSmith

DELEGATE = use("run_agent", agent="nurse", task="Find the {weight}.")


def report(quote, said="She weighs 190 lb at most."):
    return use("submit_report", report=said, citations=[{"document_id": VISIT.id, "quote": quote}])


@pytest.fixture
def spawner(install):
    def spawner(front="", more=None, files=None):
        declared = {"plugins": [{"path": "team", "agents": ["*"]}], **(more or {})}
        nurse = f"---\ndescription: Reads vitals.\n{front}---\nYou are a {{careful}} nurse."
        return install(declared, {"team/agents/nurse.md": nurse, **(files or {})})

    return spawner


def test_without_a_spawner_there_is_no_such_tool():
    model = Model(DELEGATE, fetch(), submit())
    fill(model)
    assert "no such tool" in model.results[0]


def test_a_sub_agents_true_quotes_can_be_cited_and_its_usage_is_its_parents(spawner):
    model = Model(DELEGATE, fetch(), report("Weight today 177 lb"), submit())
    outcome = fill(model, {"model": {"name": "pinned"}}, extensions=spawner("tools: fetch_document\n"))
    assert (graded(outcome).value, outcome.usage.calls) == (177, 4)
    sub = model.requests[1]
    assert (sub.model, tool_names(sub)) == ("pinned", ["fetch_document", "submit_report"])
    assert sub.messages[0].text.startswith("You are a {careful} nurse.")
    assert VISIT.id in sub.messages[1].text
    assert "nurse: Reads vitals." in model.requests[0].messages[0].text


def test_a_sub_run_is_traced_under_the_tool_call_that_began_it(spawner, monkeypatch):
    with FakeLangSmith() as langsmith:
        for name, value in langsmith.env.items():
            monkeypatch.setenv(name, value)
        try:
            fill(Model(DELEGATE, fetch(), report("Weight today 177 lb"), submit()), extensions=spawner())
            tracing.flush()
            langsmith.wait_for_trace(spans=11)
        finally:
            tracing.stop()
    (call,) = (run for run in langsmith.runs.values() if run["name"] == "run_agent")
    assert [run["name"] for run in langsmith.children(call)] == ["form-field-agent/nurse"] * 2


def test_its_own_words_are_never_evidence(spawner):
    model = Model(
        DELEGATE, fetch(), report("Weight today 177 lb"), submit("190", "She weighs 190 lb at most.")
    )
    assert graded(fill(model, extensions=spawner())).status == "no_answer"


@pytest.mark.parametrize(
    ("read", "quote"), [(VISIT, "Weight today 190 lb"), (ADMISSION, "Weight today 177 lb")]
)
def test_a_quote_that_it_invented_or_never_saw_is_dropped(spawner, read, quote):
    assert (
        fill(Model(DELEGATE, fetch(read), report(quote), submit()), extensions=spawner()).result.evidence
        == ()
    )


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_nesting_stops_at_max_depth(spawner, depth):
    def reply(request):
        if "run_agent" in tool_names(request) and request.messages[-1].role == "user":
            return DELEGATE
        return report("nothing") if "submit_report" in tool_names(request) else submit()

    model = Model(reply)
    assert fill(model, extensions=spawner(more={"max_depth": depth})).error is None
    assert max(request.cache_key.count("/nurse") for request in model.requests) == depth


def test_it_runs_against_its_parents_deadline(spawner):
    def slow(reply):
        return lambda _: gevent.sleep(0.2) or reply

    model = Model(slow(DELEGATE), slow(report("nothing")), submit())
    assert fill(model, {"timeouts": {"item_s": 0.3}}, extensions=spawner()).error.reason is Reason.TIMEOUT


def test_runs_and_their_steps_are_bounded_and_the_parent_goes_on(spawner):
    model = Model(*[DELEGATE, fetch()] * 4, DELEGATE, fetch(), submit())
    assert graded(fill(model, extensions=spawner("max_steps: 1\n"))).value == 177
    assert "ran out of steps" in model.results[0]
    assert "4 agents already" in model.results[4]


def test_a_hook_on_the_parent_holds_for_its_sub_agent(spawner):
    hook = {
        "event": "tool_start",
        "agents": ["form-field-agent"],
        "tools": ["fetch_document"],
        "block": "No.",
    }
    model = Model(DELEGATE, fetch(), report("Weight today 177 lb"), submit())
    assert fill(model, extensions=spawner(more={"hooks": [hook]})).result.evidence == ()


@pytest.mark.parametrize("name", ["audit-question-agent", "case-chat-agent"])
def test_an_audit_or_chat_agent_gains_no_search_or_listing_through_a_sub_agent(spawner, name):
    finder = {"name": "finder", "description": "Finds.", "url": "http://127.0.0.1/unused", "searches": True}
    extensions = spawner(
        "tools: [search_chart, finder, fetch_document]\n",
        {"tools": [{"path": "f.tool.yaml", "agents": ["nurse"]}]},
        {"f.tool.yaml": finder},
    )
    listing = use("fetch_document", document_id="manifest")
    model = Model(DELEGATE, listing, fetch(ADMISSION), report("nothing"), submit())
    prompt = PromptRevision(name=name, messages=[Template(role="user", text="Decide.")], model="m")
    ctx = context(model, extensions=extensions, prompts={name: prompt})
    agent = Agent(Prompt(name), SUBMIT_ANSWER, [FetchDocument([VISIT.id])])
    agent.answer(agent.start({}, ctx), ctx)
    sub = model.requests[3]
    assert tool_names(sub) == ["fetch_document", "submit_report"]
    assert [message.text[:6] for message in sub.messages if message.role == "tool"] == ["Error:"] * 2
    assert VISIT.id in sub.messages[1].text
    assert ADMISSION.id not in sub.messages[1].text
