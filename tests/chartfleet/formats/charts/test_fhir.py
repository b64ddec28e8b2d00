import datetime as dt
import json

import pytest

from tests.support.charts import b64, bundle, chart, document, fhir_note, patient, public, resource


def notes(read):
    return [each for each in read.documents if not each.structured]


def test_synthea_notes_count_once_and_billing_is_left_out():
    (read,) = public("synthea-bundles")
    assert len(notes(read)) == 32
    assert {each.kind for each in read.documents if each.structured} == {
        "Patient",
        "Encounter",
        "Immunization",
        "Observation",
    }
    assert (read.patient.names, read.skipped) == (("Bob965 Keeling57",), ())
    assert "999-12-9623" in read.patient.identifiers


def test_a_bulk_export_is_split_by_patient():
    read = public("bulk-ndjson")
    assert sorted(len(notes(each)) for each in read) == [15, 37, 708]
    assert not any(each.skipped for each in read)


def test_a_remote_attachment_is_listed():
    (read,) = public("inferno-bundles/uscore_bundle_patient_85.json")
    assert [each.reason for each in read.skipped] == ["a remote attachment, which is never fetched"]
    assert len(notes(read)) == 23


@pytest.mark.usefixtures("without_ocr")
@pytest.mark.parametrize(
    ("folder", "words"),
    [
        ("pacio/betsy", "CONSULTANT PHARMACIST"),
        ("pacio/betsy", "Questionnaire response (completed): OASIS"),
        ("pacio/jenny-hospice", "Montreal Cognitive Assessment"),
        ("us-core-documents", "☑ DO NOT ATTEMPT RESUSCITATION"),
    ],
)
def test_a_folder_of_resources_is_one_chart(folder, words):
    (read,) = public(folder)
    assert any(words in each.text for each in read.documents)


def test_replaced_and_erroneous_notes_go_and_superseded_ones_stay():
    replaces = [{"code": "replaces", "target": {"reference": "DocumentReference/old"}}]
    read = chart(
        fhir_note("kept", "Kept", status="superseded"),
        fhir_note("old", "Old"),
        fhir_note("new", "New", relatesTo=replaces),
        fhir_note("wrong", "Wrong", docStatus="entered-in-error"),
        resource("DiagnosticReport", "copy", presentedForm=[{"data": b64("Wrong")}]),
        resource("Condition", "c", verificationStatus={"coding": [{"code": "entered-in-error"}]}),
    )
    assert [each.text for each in read.documents] == ["Kept", "New"]
    assert set(read.retracted) == {"DocumentReference/old", "DocumentReference/wrong", "Condition/c"}


def test_references_resolve_across_files():
    read = chart(
        resource(
            "DocumentReference",
            "n",
            content=[{"attachment": {"url": "Binary/b"}}],
            authenticator={"reference": "Practitioner/dr"},
            context={"period": {"start": "2026-03-04T23:30:00-08:00"}},
            date="2026-03-09T00:00:00Z",
        ),
        {"resourceType": "Binary", "id": "b", "data": b64("Seen at home.")},
        {"resourceType": "Practitioner", "id": "dr", "name": [{"text": "Ann Lee, MD"}]},
    )
    (only,) = read.documents
    assert (only.text, only.source_id, only.date) == (
        "Seen at home.",
        "DocumentReference/n",
        dt.date(2026, 3, 4),
    )
    assert (only.signatures[0].signer, only.signatures[0].credential) == ("Ann Lee", "MD")


@pytest.mark.parametrize(
    ("type", "elements", "line"),
    [
        (
            "Condition",
            {"code": {"text": "Asthma"}, "verificationStatus": {"coding": [{"code": "refuted"}]}},
            "Condition (refuted): Asthma",
        ),
        (
            "Observation",
            {"code": {"text": "TSH"}, "valueQuantity": {"comparator": "<", "value": 0.01, "unit": "mU/L"}},
            "Observation: TSH: <0.01 mU/L",
        ),
        (
            "Observation",
            {
                "component": [
                    {"code": {"text": "Systolic"}, "valueQuantity": {"value": 120, "code": "mm[Hg]"}}
                ]
            },
            "Systolic: 120 mm[Hg]",
        ),
        ("Observation", {"code": {"text": "Falls"}, "valueInteger": 0}, "Observation: Falls: 0"),
        ("Observation", {"code": {"text": "Smokes"}, "valueBoolean": False}, "Observation: Smokes: no"),
        (
            "MedicationRequest",
            {
                "doNotPerform": True,
                "medicationReference": {"reference": "#m"},
                "contained": [{"resourceType": "Medication", "id": "m", "code": {"text": "Warfarin"}}],
            },
            "Medication request (do not perform): Warfarin",
        ),
        (
            "MedicationStatement",
            {"dosage": [{"timing": {"repeat": {"frequency": 2, "period": 1, "periodUnit": "d"}}}]},
            "Dosage: timing: 2 times every day",
        ),
    ],
)
def test_a_resource_is_quotable_text(type, elements, line):
    assert line in document(resource(type, "r", **elements)).text.split("\n")


def test_only_a_signing_provenance_is_a_signature():
    def signatures(**how):
        provenance = {"resourceType": "Provenance", "target": [{"reference": "DocumentReference/n"}], **how}
        return document(bundle(fhir_note("n", "Seen."), provenance)).signatures

    assert signatures(agent=[{"type": {"coding": [{"code": "author"}]}, "who": {"display": "A B"}}]) is None
    assert signatures(signature=[{"who": {"display": "A B"}, "when": "2026-03-04"}])[0].signer == "A B"


def test_xml_reads_as_json_does():
    xml = """<Observation xmlns="http://hl7.org/fhir"><id value="o"/><code><text value="Weight"/></code>
        <valueQuantity><value value="70.5"/><unit value="kg"/></valueQuantity></Observation>"""
    twin = resource("Observation", "o", code={"text": "Weight"}, valueQuantity={"value": 70.5, "unit": "kg"})
    assert document(xml) == document(twin)


def test_one_corrupt_line_or_attachment_loses_nothing_else():
    broken = resource("DocumentReference", "b", content=[{"attachment": {"data": "%%%"}}])
    read = chart("\n".join([json.dumps(patient()), '{"resourceType": "Cond', json.dumps(broken)]))
    assert [each.kind for each in read.documents] == ["Patient"]
    assert [each.path for each in read.skipped] == ["file0#line 2", "file0#DocumentReference/b"]


def test_an_order_for_an_absent_medication_is_reported():
    read = chart(resource("MedicationRequest", "r", medicationReference={"reference": "Medication/gone"}))
    assert "drug is unknown" in read.skipped[0].reason


def test_a_modifier_comes_before_what_it_negates():
    negative = {"url": "x/condition-result", "valueCodeableConcept": {"text": "Negative"}}
    condition = {"code": {"text": "Diabetes"}, "modifierExtension": [negative]}
    history = document(resource("FamilyMemberHistory", "f", condition=[condition]))
    assert "Condition: (Condition result: Negative) Diabetes" in history.text
    assert document(resource("Condition", "c", **condition)).text.startswith(
        "Condition (Condition result: Negative): Diabetes"
    )


def test_a_list_does_not_pass_off_a_stopped_drug_as_standing():
    drugs = [
        resource("MedicationRequest", name, status=status, medicationCodeableConcept={"text": name})
        for name, status in (("warfarin", "stopped"), ("aspirin", "active"))
    ]
    entries = [{"reference": f"MedicationRequest/{each['id']}", "display": each["id"]} for each in drugs]
    (summary,) = notes(chart(bundle(*drugs, resource("Composition", "c", section=[{"entry": entries}]))))
    assert summary.text == "(stopped) warfarin\naspirin"


def test_one_note_as_html_and_as_rtf_counts_once():
    forms = ["<table><tr><td>Weight<td>177</table><ul><li>Cane", r"{\rtf1 Weight\tab 177\par\bullet Cane}"]
    content = [{"attachment": {"data": b64(each)}} for each in forms]
    assert document(resource("DocumentReference", "n", content=content)).text == "Weight | 177\nCane"


def test_attesters_in_an_extension_sign_a_note():
    def attester(name):
        parts = [{"url": "party", "valueReference": {"display": name}}]
        parts.append({"url": "time", "valueDateTime": "2026-03-05T10:00:00Z"})
        return {"url": "http://hl7.org/fhir/5.0/x/extension-DocumentReference.attester", "extension": parts}

    signed = {
        "authenticator": {"display": "Ann Reed"},
        "extension": [attester("Ann Reed"), attester("Bo Lee")],
    }
    read = document(fhir_note("n", "Seen.", **signed))
    assert [(each.signer, each.date.day) for each in read.signatures] == [("Ann Reed", 5), ("Bo Lee", 5)]


def test_a_draft_says_so_in_its_title():
    assert document(fhir_note("n", "Visit", docStatus="preliminary")).title == "Visit (preliminary)"


@pytest.mark.parametrize(("written", "day"), [("3/6/2026", 6), ("4/6/2026", 1)])
def test_within_a_stay_a_note_has_its_own_day(written, day):
    stay = {"period": {"start": "2026-03-01", "end": "2026-03-09"}}
    assert document(fhir_note("n", f"Date: {written}", context=stay)).date == dt.date(2026, 3, day)


def test_a_download_that_stopped_short_is_listed():
    def page(number, **links):
        link = [{"relation": relation, "url": url} for relation, url in links.items()]
        return {**bundle(fhir_note(number, f"Note {number}")), "link": link}

    first, last = page("1", self="a", next="b"), page("2", self="b")
    failure = {"resourceType": "OperationOutcome", "issue": [{"severity": "error"}]}
    assert chart(first, last).skipped == ()
    assert [each.path for each in chart(first, failure).skipped] == ["file1", "file0"]
