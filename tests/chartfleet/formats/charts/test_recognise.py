import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartfleet.formats import limits
from tests.support.charts import bundle, charts, document, fhir_note, patient, refusal, resource, zipped


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty file"),
        (b"%PDF-1.7 nothing", "corrupt PDF"),
        (b"PK\x03\x04nothing", "corrupt ZIP"),
        (b"\xd0\xcf\x11\xe0", "encrypted or pre-2007"),
        (bytes(range(256)), "binary data"),
        ('{"resourceType": "Bundle", "entry": [', "corrupt JSON"),
        ('{"colour": "red"}', "neither FHIR"),
        ('<ClinicalDocument xmlns="urn:hl7-org:v3"><title>', "corrupt XML"),
        ('<?xml version="1.0"?><invoice/>', "neither C-CDA"),
        (r"{\rtf1 Cut", "cut short"),
        pytest.param('{"a":' * 200 + "1" + "}" * 200, "nesting", id="deep JSON"),
        pytest.param("[" * 100_000, "nesting", id="deeper JSON"),
        pytest.param("<div>" * 5000 + "Seen", "nesting", id="deep HTML"),
    ],
)
def test_an_unreadable_file_is_listed_with_its_cause(content, cause):
    assert cause in refusal(content)


def test_a_zip_that_swells_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNZIPPED_BYTES", 1000)
    assert "once unzipped" in refusal(zipped({"word/document.xml": " " * 1001}))


def test_files_within_files_end():
    content = "Seen."
    for level in range(limits.EMBEDDING + 1):
        content = json.dumps(fhir_note(f"n{level}", content))
    assert "files within files" in refusal(content)


def test_too_many_documents_are_refused_whole(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENTS", 1)
    assert "documents in a chart" in refusal(bundle(fhir_note("a", "A"), fhir_note("b", "B")))


@pytest.mark.parametrize("text", ["[Draft] Seen.", "{draft} Seen.", "<5 steps today", "Sent as %PDF-1.7."])
def test_prose_that_looks_like_a_format_is_prose(text):
    assert document(text).text == text


def accounted_for(content):
    read = charts(content)
    for each in read:
        each.model_dump_json().encode()
    return any(each.documents or each.skipped or each.retracted for each in read)


SAMPLES = [
    json.dumps(bundle(patient(), fhir_note("n", "Seen."))),
    "MSH|^~\\&|||||20260304||ORU^R01\rPID|||7||DOE^JANE\rOBR|1||9|^CBC\rOBX|1|NM|^Hb||12|g/dL",
    '<ClinicalDocument xmlns="urn:hl7-org:v3"><section><text>Seen.</text></section></ClinicalDocument>',
    'patient,date,text\nJane Doe,3/4/2026,"Seen."',
    r"{\rtf1 Date: 3/4/2026\par Signed by Jane Doe, RN}",
]


@pytest.mark.parametrize("sample", SAMPLES, ids=["fhir", "hl7", "ccda", "csv", "rtf"])
@given(st.floats(0, 1), st.integers(0, 20), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_listed(sample, where, lost, noise):
    at = int(where * len(sample))
    assert accounted_for(sample[:at].encode() + noise + sample[at + lost :].encode())


KEYS = st.sampled_from(
    ["name", "code", "text", "value", "system", "reference", "subject", "identifier", "content"]
)
LEAVES = st.none() | st.booleans() | st.integers() | st.sampled_from(["", "Patient/p", "#", "\ud800\0"])
JUNK = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=6)


@given(st.sampled_from(["Patient", "Observation", "DocumentReference"]), st.dictionaries(KEYS, JUNK))
def test_a_misshapen_resource_is_read_or_listed(type, elements):
    assert accounted_for({**resource(type, "r"), **elements})
