"""What a request may hold. Every test runs on SQLite and on PostgreSQL."""

import json
import logging
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from chartfleet import Client
from chartfleet.web import limits
from tests.support.api import bearer, refusal
from tests.support.fleet import form
from tests.support.servers import free_port

JOB = {"patient_id": "42", "form": form(1)}
JSON = {"Content-Type": "application/json"}
SECRET = "Zebulon Quartermaine"
DOCUMENTS = "/v1/patients/42/documents"


def post(http, path, body):
    """Sent as Python's json writes it, with escapes for NUL and lone surrogates."""
    return http.post(path, content=json.dumps(body), headers=JSON)


def test_a_job_is_accepted_with_its_result_and_location(idle):
    dates = {"as_of": "2026-06-01", "dates": {"start_of_care": "2026-03-01"}, "episode_id": "e1"}
    response = idle.post("/v1/jobs", json=JOB | dates | {"config": {"gates": {"min_confidence": 0.7}}})
    job = response.json()
    assert (response.status_code, response.headers["location"]) == (202, f"/v1/jobs/{job['job_id']}")
    assert (job["status"], job["as_of"], job["episode_id"]) == ("queued", "2026-06-01", "e1")
    assert job == idle.chartfleet.job(entity_id="acme", job_id=job["job_id"]).result().model_dump(mode="json")
    assert idle.get(response.headers["location"]).json() == job
    assert response.headers["cache-control"] == "no-store"


@pytest.mark.parametrize(("key", "path"), [("form", "/v1/forms"), ("questions", "/v1/question-sets")])
def test_a_bare_list_stands_for_the_entries(idle, key, path):
    entries = [{"id": "signed", "question": "Is the plan signed?"}]
    job = idle.post("/v1/jobs", json={"patient_id": "42", key: entries}).json()
    assert [item["id"] for item in job["items"]] == ["signed"]
    assert idle.post(path, json=entries).json() == {f"{key}_id": job["set_id"]}


def test_an_idempotency_key_gives_one_job_for_one_payload_of_one_entity(idle):
    def submit(body, **headers):
        return idle.post("/v1/jobs", json=body, headers={"Idempotency-Key": "visit-9", **headers})

    first = submit(JOB).json()["job_id"]
    assert submit(JOB).json()["job_id"] == first
    assert refusal(submit(JOB | {"form": form(2)}), 409)["field"] == "Idempotency-Key"
    assert submit(JOB, **bearer(idle.db, "other")).json()["job_id"] != first
    assert [job["job_id"] for job in idle.get("/v1/jobs").json()["items"]] == [first]


def test_jobs_are_paged_newest_first(idle):
    ids = [idle.post("/v1/jobs", json=JOB | {"patient_id": f"p{n % 2}"}).json()["job_id"] for n in range(4)]
    first = idle.get("/v1/jobs", params={"limit": 2}).json()
    last = idle.get("/v1/jobs", params={"limit": 2, "after": first["next"]}).json()
    assert [job["job_id"] for job in first["items"] + last["items"]] == ids[::-1]
    assert last["next"] is None
    assert [job["job_id"] for job in idle.get("/v1/jobs?patient_id=p0").json()["items"]] == [ids[2], ids[0]]


def test_an_error_names_the_field_and_does_not_repeat_the_value(idle, tmp_path):
    (path := tmp_path / "form.json").write_text(json.dumps(form(1)))
    faults = {
        "patient_id": {"patient_id": ""},
        "as_of": {"as_of": SECRET},
        "dates.start": {"dates": {"start": SECRET}},
        "config.gates.min_confidence": {"config": {"gates": {"min_confidence": SECRET}}},
        "config.gates.min_confidense": {"config": {"gates": {"min_confidense": 1}}},
        "config.gates.verify_citations": {"config": {"gates": {"verify_citations": False}}},
        "form.fields.0.options": {"form": {"fields": [{"id": "a", "question": SECRET, "type": "choice"}]}},
        # What only the operator decides.
        "budget": {"budget": {"tokens": 10**9}},
        "config.budget": {"config": {"budget": {"tokens": 10**9}}},
        "config.model.base_url": {"config": {"model": {"base_url": SECRET}}},
        "config.provider": {"config": {"provider": "openai"}},
        "webhook_url": {"webhook_url": SECRET},
        "entity_id": {"entity_id": "other"},
        # A string would be a path to the Client.
        "form": {"form": str(path)},
        "questions": {"form": None, "questions": str(path)},
        "value_sets": {"value_sets": [str(path)]},
    }
    for field, change in faults.items():
        response = idle.post("/v1/jobs", json=JOB | change)
        assert refusal(response, 422)["field"] == field
        assert SECRET not in response.text
    for body in ({"patient_id": "42"}, JOB | {"form_id": "intake"}):
        assert "exactly one" in refusal(idle.post("/v1/jobs", json=body), 422)["detail"]
    refusal(idle.post("/v1/jobs", json={"patient_id": "42", "form_id": str(path)}), 404)
    refusal(idle.post("/v1/forms", json=str(path)), 422)
    refusal(idle.post("/v1/forms", files={"x": (None, "1")}, data={"file": str(path)}), 422)
    refusal(idle.post(DOCUMENTS, json={"documents": [str(path)]}), 422)
    assert idle.get("/v1/jobs").json()["items"] == []


def test_a_files_name_is_only_a_label(idle, tmp_path):
    (path := tmp_path / "note.txt").write_text(SECRET)
    assert idle.post(DOCUMENTS, files={"files": (str(path), b"Walks with a cane.")}).status_code == 201
    chart = idle.chartfleet.chart(entity_id="acme", patient_id="42")
    assert [document.text for document in chart.documents] == ["Walks with a cane."]


def test_what_a_database_cannot_store_is_refused(idle):
    def field(**given):
        return {"fields": [{"id": "a", "question": "Q?", **given}]}

    for bad in ("a\0b", "a\ud800b"):
        for path, body in [
            ("/v1/jobs", JOB | {"patient_id": bad}),
            ("/v1/jobs", JOB | {"form": field(id=bad)}),
            ("/v1/jobs", JOB | {"form": field(question=bad)}),
            ("/v1/jobs", JOB | {"dates": {bad: "2026-01-01"}}),
            ("/v1/jobs", JOB | {"config": {"loop": {"prompt_cache_seed": bad}}}),
            ("/v1/chat", {"patient_id": "42", "question": bad}),
            (DOCUMENTS, {"documents": [{"text": bad}]}),
        ]:
            refusal(post(idle, path, body), 422 if "\0" in bad else 400)
        for written in (field(id=bad), field(question=bad), field() | {"id": bad}, field() | {"title": bad}):
            # In a file, the form's reader may mend the text instead.
            response = idle.post("/v1/forms", files={"file": ("form.json", json.dumps(written))})
            if response.is_success:
                assert idle.post("/v1/jobs", json={"patient_id": "42", **response.json()}).status_code == 202
            else:
                refusal(response, 422)
    for path in ("/v1/jobs/a%00", "/v1/jobs?after=%00", "/v1/jobs?patient_id=%00", "/v1/worklist?set_id=%00"):
        refusal(idle.get(path), 422)
    refusal(idle.get("/v1/jobs/%ED%A0%80"), 404)
    for path in ("/v1/jobs?limit=", "/v1/worklist?after=", "/v1/access-log?after="):
        refusal(idle.get(path + "9" * 30), 422)
    assert refusal(post(idle, "/v1/forms", field(max_chars=10**30)), 422)["field"] == "fields.0.max_chars"
    for text, status in [
        ("[" * 100_000, 400),
        ("[" * 150 + "]" * 150, 422),
        ("9" * 100_000, 400),
        ('{"a": NaN}', 400),
        ('{"a": 1e999}', 422),
        (f'{{"a": "{SECRET}', 400),
        (b"\xff\xfe", 400),
        ("[" + "0," * limits.VALUES + "0]", 413),
    ]:
        response = idle.post("/v1/forms", content=text, headers=JSON)
        refusal(response, status)
        assert SECRET not in response.text


def test_a_body_of_another_kind_is_refused(idle):
    refusal(idle.post("/v1/jobs", content=json.dumps(JOB)), 415)
    refusal(idle.post("/v1/jobs", files={"form": b"x"}), 415)
    refusal(idle.post("/v1/jobs"), 422)
    refusal(idle.post(DOCUMENTS), 422)
    refusal(idle.post(DOCUMENTS, content=b"x", headers={"Content-Type": "multipart/form-data"}), 400)
    refusal(idle.get("/v1/nothing"), 404)
    refusal(idle.put("/v1/jobs"), 405)


def test_documents_are_added_listed_versioned_and_removed(idle):
    # An id may hold anything, a slash and an escape included.
    patient = "/v1/patients/Patient%2F4%252F2"
    url = f"{patient}/documents"
    files = [("files", ("visit.txt", b"Weight today 177 lb.")), ("files", ("broken.pdf", b"%PDF-1.7 oops"))]
    assert [idle.post(url, files=files).json()["added"] for _ in range(2)] == [2, 0]
    note = {"text": "Uses a cane.", "external_id": "n1", "title": "Gait", "date": "2026-03-02"}
    assert idle.post(url, json={"documents": [note]}).status_code == 201
    chart = idle.get(url).json()
    assert [each["path"] for each in chart["skipped"]] == ["broken.pdf"]
    assert len(idle.chartfleet.chart(entity_id="acme", patient_id="Patient/4%2F2").documents) == 2
    old = next(each for each in chart["documents"] if each["external_id"] == "n1")
    assert (old["title"], old["date"], "text" in old) == ("Gait", "2026-03-02", False)

    idle.post(url, files={"file": ("gait.txt", b"Uses a walker.")}, data={"external_id": "n1", "kind": "pt"})
    [new] = [each for each in idle.get(url).json()["documents"] if each["external_id"] == "n1"]
    texts = [idle.get(f"{url}/{each['id']}").json()["text"] for each in (old, new)]
    assert (texts, new["kind"]) == (["Uses a cane.", "Uses a walker."], "pt")
    assert refusal(idle.post(url, files=files, data={"external_id": "n2"}), 422)["field"] == "external_id"
    assert refusal(idle.post(url, files=files, data={"date": "soon"}), 422)["field"] == "date"

    assert [idle.delete(f"{url}/{each}").status_code for each in (new["id"], "broken.pdf", "d0")] == [
        204,
        204,
        404,
    ]
    chart = idle.get(url).json()
    assert (len(chart["documents"]), chart["skipped"]) == (1, [])
    assert idle.delete(patient).json() == {"jobs": 0}
    refusal(idle.get(url), 404)


def test_forms_and_questions_are_stored_from_json_or_a_file(idle):
    sheet = b"id,question\nsigned,Is the plan signed?\n"
    assert idle.post("/v1/forms", json=form(1)).json() == {"form_id": "intake"}
    assert idle.post("/v1/forms", files={"file": ("x.json", json.dumps(form(3)))}).json() == {
        "form_id": "intake"
    }
    stored = idle.post("/v1/question-sets", files={"file": ("survey.csv", sheet)}).json()
    assert stored == {"questions_id": "survey"}
    filled = idle.post("/v1/jobs", json={"patient_id": "42", "form_id": "intake"}).json()
    audit = idle.post("/v1/jobs", json={"patient_id": "42", **stored}).json()
    assert (len(filled["items"]), audit["kind"], audit["items"][0]["id"]) == (3, "audit", "signed")


@pytest.mark.parametrize("idle_client", ["sqlite"], indirect=True)
def test_a_fault_of_ours_shows_its_text_nowhere(idle, monkeypatch, caplog):
    def fail(*_, **__):
        raise RuntimeError(SECRET)

    monkeypatch.setattr(Client, "add_documents", fail)
    with caplog.at_level(logging.INFO, "chartfleet"):
        response = idle.post("/v1/patients/mrn-7781/documents", json={"documents": [{"text": "x"}]})
    refusal(response, 500)
    logged = "\n".join(record.getMessage() for record in caplog.records if record.name == "chartfleet.web")
    assert "RuntimeError at" in logged and "POST /v1/patients/{patient_id}/documents 500" in logged
    assert SECRET not in response.text + caplog.text and "mrn-7781" not in logged


@pytest.mark.parametrize("idle_client", ["sqlite"], indirect=True)
def test_requests_are_limited_for_each_key_and_each_stranger(idle, monkeypatch):
    now = 0
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(limits, "REQUESTS_PER_MINUTE", 2)

    def statuses(headers, path="/v1/jobs"):
        return [idle.get(path, headers=headers, follow_redirects=False).status_code for _ in range(3)]

    assert statuses({"Authorization": "Bearer wrong"}) == [401, 401, 429]
    assert statuses({}) == statuses(bearer(idle.db)) == [200, 200, 429]
    assert (statuses({}, "/review"), statuses({}, "/healthz")) == ([429] * 3, [200] * 3)
    now = 45
    refused = idle.get("/v1/jobs")
    assert "2 requests a minute" in refusal(refused, 429)["detail"]
    assert refused.headers["retry-after"] == idle.get("/review").headers["retry-after"] == "15"
    now = 60
    assert statuses({}) == [200, 200, 429]


def test_an_entitys_open_streams_are_limited(idle, application, monkeypatch):
    url = idle.post("/v1/jobs", json=JOB).headers["location"]
    idle.post(f"{url}/cancel")
    monkeypatch.setitem(application.state.streams.open, "acme", limits.STREAMS - 1)
    # Each gives its place back, also when it is refused.
    refusal(idle.get("/v1/jobs/none/events"), 404)
    assert [idle.get(f"{url}/events").status_code for _ in range(2)] == [200, 200]
    application.state.streams.open["acme"] += 1
    refusal(idle.post("/v1/chat", json={"patient_id": "42", "question": "Weight?"}), 429)
    assert len(idle.get("/v1/jobs").json()["items"]) == 1


def test_without_its_database_the_server_is_alive_but_not_ready(application):
    with (
        Client(f"postgresql://owner@127.0.0.1:{free_port()}/charts") as client,
        TestClient(application) as http,
    ):
        application.state.client = client
        assert http.get("/healthz").json() == {"status": "ok"}
        for response in (http.get("/readyz"), http.get("/v1/jobs", headers={"Authorization": "Bearer x"})):
            assert "owner" not in refusal(response, 503)["detail"]
