import json
from dataclasses import replace

import pytest
from structlog.testing import capture_logs

from chartfleet.contracts.errors import BadInput
from runners.extensions.loader import load_extensions
from settings.environment import Settings
from tests.support.agents import ADMISSION, VISIT, Model, fetch, fill, graded, submit

CALLBACKS = """
import json, pathlib, gevent

def record(event):
    with pathlib.Path(__file__).with_name("events").open("a") as file:
        print(json.dumps([event.agent, event.patient_id, event.tool, event.arguments, event.text]), file=file)

def crash(event): raise ValueError("Jane Roe")
def hang(event): gevent.sleep(60)
def unclear(event): return False
def refuse(event): return "Not today."
def meddle(event): event.arguments.clear()
async def later(event): pass
"""


@pytest.fixture
def hooks(install):
    return lambda *rules: install({"hooks": rules}, {"hooks.py": CALLBACKS})


def test_there_are_no_extensions_unless_the_operator_names_a_file():
    assert load_extensions(Settings()) == ()


def test_callbacks_see_tokens_and_each_lookups_start_and_end(hooks, tmp_path):
    extensions = hooks(
        *({"event": e, "call": "hooks.py:record"} for e in ("tool_end", "tool_start", "token"))
    )
    assert (
        graded(fill(Model(replace(fetch(), text="Looking."), submit()), extensions=extensions)).value == 177
    )
    token, start, end = map(json.loads, (tmp_path / "events").read_text().splitlines())
    assert token == ["form-field-agent", "42", None, {}, "Looking."]
    assert start == ["form-field-agent", "42", "fetch_document", {"document_id": VISIT.id}, ""]
    assert VISIT.text in end[-1]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"block": "Not today."}, "Not today."),
        ({"call": "hooks.py:refuse"}, "Not today."),
        ({"call": "hooks.py:crash"}, "a policy check failed"),
        ({"call": "hooks.py:unclear"}, "a policy check failed"),
        ({"call": "hooks.py:hang", "timeout_s": 0.02}, "a policy check failed"),
    ],
)
def test_a_hook_that_refuses_or_fails_blocks_the_call(hooks, rule, reason):
    model = Model(fetch(), submit())
    with capture_logs() as logs:
        outcome = fill(model, extensions=hooks({"event": "tool_start", **rule}))
    assert (model.results[0], outcome.result.evidence) == (f"Blocked: {reason}", ())
    assert "Jane" not in str(logs)


@pytest.mark.parametrize(
    "rule",
    [
        {"event": "tool_start", "block": "No.", "tools": ["search_*"]},
        {"event": "tool_start", "block": "No.", "agents": ["audit-question-*"]},
        {"event": "tool_start", "block": "No.", "entities": ["other"]},
        {"event": "tool_start", "block": "No.", "matching": ADMISSION.id},
        {"event": "tool_start", "call": "hooks.py:meddle"},
        {"event": "tool_end", "call": "hooks.py:crash"},
        {"event": "token", "call": "hooks.py:crash"},
    ],
)
def test_other_hooks_leave_the_call_alone(hooks, rule):
    assert (
        graded(fill(Model(replace(fetch(), text="Looking."), submit()), extensions=hooks(rule))).value == 177
    )


def test_an_appended_message_cannot_be_cited(hooks):
    note = "Weight at the clinic was 190 lb"
    model = Model(fetch(), submit("190", note))
    outcome = fill(model, extensions=hooks({"event": "tool_end", "matching": "177 lb", "append": note}))
    assert model.results[0].endswith(f"</document>\n\nNote (not part of the chart): {note}")
    assert graded(outcome).status == "no_answer"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (
            {"event": "tool_end", "block": "No."},
            "hooks.0: a tool_end hook takes exactly one of: append, call",
        ),
        ({"event": "tool_start", "block": "No.", "tool": "x"}, "hooks.0.tool: unknown key"),
        ({"event": "tool_start", "block": "No.", "matching": "("}, "hooks.0.matching"),
        ({"event": "tool_start", "block": "No.", "tools": ["search-chart"]}, "no tool is named search-chart"),
        ({"event": "tool_start", "block": "No.", "agents": ["form-field"]}, "no agent is named form-field"),
        ({"event": "token", "call": "absent.py:record"}, "cannot load the hook absent.py:record"),
        ({"event": "token", "call": "hooks.py:later"}, "not async"),
    ],
)
def test_a_faulty_hook_is_refused_at_load(hooks, rule, message):
    with pytest.raises(BadInput, match=message):
        hooks(rule)
