"""The real tool loop against a real, weak chat model. Opt in with LLAMA_SERVER=/path/to/llama-server."""

import os

import pytest

from chartfleet.contracts.config import RunConfig
from chartfleet.contracts.documents import Document
from chartfleet.contracts.forms import Field, Form
from chartfleet.contracts.questions import CaseFacts
from chartfleet.contracts.results import Status
from runners.core.case import Assignment, Drafts
from runners.core.context import RunContext
from runners.core.errors import RunFailed
from runners.core.model import Fault, ProviderError
from runners.form_fill.form_fill_runner import FormFillRunner
from runners.form_fill.grading import grade
from runners.providers.registry import load_provider
from runners.retrieval.chart import IndexedChart
from settings.environment import Settings
from tests.support.llama_cpp import serving

pytestmark = [
    pytest.mark.skipif(
        not os.environ.get("LLAMA_SERVER"), reason="opt in by setting LLAMA_SERVER to llama-server"
    ),
    pytest.mark.timeout(3600),
]

NOTE = Document(text="Weight today 177 lb.\nShe walks with a cane.\nHer sister is allergic to sulfa drugs.")
FORM = Form(
    fields=(
        Field(id="weight", type="number", question="Weight in pounds?"),
        Field(id="aid", type="choice", question="Walking aid?", options=("cane", "walker")),
        Field(id="allergy", question="What is the patient allergic to?"),
    )
)
CONFIG = {
    "model": {"name": "smollm2", "temperature": 0, "max_output_tokens": 160},
    "loop": {"max_steps": 5},
    "timeouts": {"item_s": 900, "call_s": 600},
}


def test_however_badly_it_answers_the_loop_ends_and_no_unverified_quote_ships(monkeypatch):
    facts, config = CaseFacts(as_of="2026-04-01"), RunConfig().override(CONFIG)
    with serving(os.environ["LLAMA_SERVER"]) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        ctx = RunContext(
            load_provider(Settings(provider="openai-chat")), IndexedChart([NOTE]), config, "test"
        )
        runs = [FormFillRunner().run(Assignment(FORM, n, facts), ctx) for n in range(len(FORM.fields))]

    for field, run in zip(FORM.fields, runs, strict=True):
        print(field.id, run.usage, run.error or run.result.draft.answer.model_dump())
        # The model must really have spoken, and any failure must be its own rather than the connection's.
        assert run.usage.output_tokens > 0
        if isinstance(run.error, ProviderError):
            assert run.error.fault in (Fault.MALFORMED, Fault.CUT_OFF)
        else:
            assert run.error is None or isinstance(run.error, RunFailed)
    drafted = {n: run.result for n, run in enumerate(runs) if run.result}
    assert drafted, "no answer reached the gates, so they were not tried"
    for item in grade(Drafts(FORM, drafted, ctx.chart.documents, facts, config)).values():
        print(item.id, item.status, item.value, [flag.reason.value for flag in item.flags])
        assert all(cited.quote == NOTE.text[cited.start : cited.end] for cited in item.citations)
        assert item.citations if item.status is Status.ANSWERED else item.value is None
