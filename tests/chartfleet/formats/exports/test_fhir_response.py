import datetime as dt
import json

import pytest
from fhir.resources.R4B.questionnaireresponse import QuestionnaireResponse

from chartfleet.contracts.audit import DateWindow, Findings
from chartfleet.contracts.documents import Document, Skipped
from chartfleet.contracts.results import ItemResult
from chartfleet.formats.exports import export
from chartfleet.formats.forms import read_form
from tests.support.data import shared
from tests.support.exportable import answered, cite, every_field_answered, job

NOTE = Document(text="Seen at home.\x0c Weight today 177 lb.", title="Visit", date=dt.date(2026, 3, 2))


def respond(result, source=None, value_sets=()):
    form = read_form(source, "form", value_sets) if source else None
    content = export(result, "fhir", documents={NOTE.id: NOTE}, form=form, source=source)
    QuestionnaireResponse.model_validate_json(content)
    return json.loads(content)


def questionnaire(*items):
    return json.dumps({"resourceType": "Questionnaire", "url": "urn:q", "item": items}).encode()


def paths(node, above=()):
    """Each item with the linkIds that lead to it."""
    for holder in (node, *node.get("answer", ())):
        for item in holder.get("item", ()):
            yield (*above, item["linkId"]), item
            yield from paths(item, (*above, item["linkId"]))


def extensions(item, name):
    return [each for each in item["extension"] if each["url"].endswith(f"/{name}")]


def test_every_public_questionnaire_gets_a_valid_response_of_its_own_shape():
    files = [
        each for each in shared("forms", "questionnaires").rglob("*.json") if "Response" not in each.name
    ]
    assert len(files) == 17
    for file in files:
        source = file.read_bytes()
        asked = dict(paths(json.loads(source)))
        given = dict(paths(respond(every_field_answered(read_form(source, "a")), source)))
        assert given.keys() == {path for path, item in asked.items() if item["type"] != "display"}
        for path, item in given.items():
            assert "item" not in item or asked[path]["type"] == "group"
            if options := asked[path].get("answerOption"):
                (key, value), *_ = ((k, v) for k, v in options[0].items() if k.startswith("value"))
                if key == "valueCoding":
                    value = {part: value[part] for part in ("system", "code", "display") if part in value}
                assert item["answer"][0][key] == value


@pytest.mark.parametrize(
    ("kind", "value", "answer"),
    [
        ("integer", 3.0, {"valueInteger": 3}),
        ("integer", 2.5, {"valueDecimal": 2.5}),
        ("decimal", 0, {"valueDecimal": 0}),
        ("boolean", False, {"valueBoolean": False}),
        ("dateTime", "2026-03-02", {"valueDateTime": "2026-03-02"}),
        ("time", "2:30 p.m.", {"valueTime": "14:30:00"}),
        ("time", "at dusk", {"valueString": "at dusk"}),
        ("quantity", "80.5 kg", {"valueQuantity": {"value": 80.5, "unit": "kg"}}),
    ],
)
def test_a_value_takes_its_items_type(kind, value, answer):
    response = respond(job([answered("a", value)]), questionnaire({"linkId": "a", "type": kind}))
    assert response["item"][0]["answer"] == [answer]
    assert (response["questionnaire"], response["status"]) == ("urn:q", "completed")


def test_a_list_becomes_one_group_for_each_value():
    group = {"linkId": "g", "type": "group", "repeats": True, "item": [{"linkId": "drug", "type": "string"}]}
    response = respond(job([answered("drug", ["aspirin", "insulin"])]), questionnaire(group))
    answers = [each["item"][0]["answer"] for each in response["item"]]
    assert answers == [[{"valueString": "aspirin"}], [{"valueString": "insulin"}]]


def test_codes_of_a_supplied_value_set_are_kept():
    cane = {"system": "urn:aids", "code": "c", "display": "Cane"}
    supplied = json.dumps({"resourceType": "ValueSet", "url": "urn:set", "expansion": {"contains": [cane]}})
    source = questionnaire(
        {"linkId": "a", "type": "open-choice", "repeats": True, "answerValueSet": "urn:set"}
    )
    response = respond(job([answered("a", ["Cane", "Broom"])]), source, [supplied.encode()])
    assert response["item"][0]["answer"] == [{"valueCoding": cane}, {"valueString": "Broom"}]


def test_a_yaml_form_has_citations_and_only_shipped_answers():
    source = (
        b"fields: [{id: weight, type: number, question: W}, {id: aid, question: A}, {id: off, question: O}]"
    )
    items = [
        answered("weight", 177, citations=[cite(NOTE, NOTE.text)]),
        ItemResult(id="aid", status="error", proposed="unicycle"),
        ItemResult(id="off", status="skipped", proposed="unicycle"),
    ]
    response = respond(job(items, unread=[Skipped(path="fax.tif", reason="no OCR")]), source)
    weight, aid = response["item"]
    assert weight["answer"] == [{"valueDecimal": 177}]
    parts = {each.pop("url"): each for each in extensions(weight, "citation")[0]["extension"]}
    assert parts["quote"] == {"valueString": "Seen at home.  Weight today 177 lb."}
    assert (parts["document"], parts["start"]) == ({"valueString": NOTE.id}, {"valueInteger": 0})
    assert "answer" not in aid
    assert extensions(aid, "status")[0]["valueCode"] == "error"
    assert response["status"] == "in-progress"
    assert extensions(response, "unread")
    assert "unicycle" not in json.dumps(response)


def test_only_a_definite_verdict_is_an_answer():
    findings = Findings(window=DateWindow(start=dt.date(2026, 1, 1), anchor="start_of_care"))
    items = [ItemResult(id=each, status=each, findings=findings) for each in ("pass", "fail", "needs_review")]
    passed, failed, unsure = respond(job(items, kind="audit"))["item"]
    assert [each["answer"][0]["valueCoding"]["code"] for each in (passed, failed)] == ["pass", "fail"]
    assert "answer" not in unsure
    assert extensions(passed, "window")[0]["extension"][0] == {"url": "start", "valueDate": "2026-01-01"}
