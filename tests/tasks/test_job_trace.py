from chartfleet import Document
from chartfleet_cli.fleet import connected
from prompts import files
from prompts.manifest import to_manifest
from tests.support.langsmith import FakeLangSmith
from tests.support.provider import ModelServer, answer, call

AGENT = "form-field-agent"
NOTE = Document(text="Zebediah's weight today is 177 lb.")
FORM = {"fields": [{"id": name, "type": "number", "question": "Weight?"} for name in "ab"]}


def respond(request):
    if not request.results:
        return call("fetch_document", document_id=NOTE.id)
    return answer("177", (NOTE.id, NOTE.text))


def test_a_job_on_real_workers_is_one_trace_and_runs_the_hubs_prompt(tmp_path, monkeypatch):
    promoted = files.snapshot(AGENT).model_copy(update={"model": "gpt-5.4"})
    with FakeLangSmith() as langsmith, ModelServer(respond) as models:
        langsmith.commit(AGENT, to_manifest(promoted), production=True)
        env = {"LANGSMITH_PROMPTS": "true", "CHARTFLEET_DATABASE_URL": f"sqlite:///{tmp_path / 'jobs.db'}"}
        for name, value in (langsmith.env | models.env | env).items():
            monkeypatch.setenv(name, value)
        with connected() as client:
            client.add_documents(entity_id="acme", patient_id="42", documents=[NOTE])
            config = {"loop": {"preload_tokens": 0}}
            result = client.fill_form(entity_id="acme", patient_id="42", form=FORM, config=config).wait(120)
        root = langsmith.wait_for_trace(13)

    assert [item.value for item in result.items] == [177, 177]
    assert root["id"] in result.trace_url
    assert result.versions.prompts[AGENT] == promoted.version
    loop = [(promoted.model, []), ("fetch_document", []), (promoted.model, [])]
    assert [below for _, below in langsmith.tree(root)[1]] == [[(AGENT, []), (AGENT, loop)]] * 2
    described = [run["extra"]["metadata"] for run in langsmith.runs.values()]
    assert {(each["entity_id"], each["patient_id"], each["job_id"]) for each in described} == {
        ("acme", "42", result.job_id)
    }
    assert root["extra"]["metadata"]["input_tokens"] == result.usage.input_tokens > 0
    assert "Zebediah" not in langsmith.received
