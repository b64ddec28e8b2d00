import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.charts import bundle, chart, charts, fhir_note, patient, resource


def ids(**values):
    return [{"system": system, "value": value} for system, value in values.items()]


HL7 = "MSH|^~\\&|||||20260304||ORU^R01\rPID|||77^^^H||DOE^JANE^A||19500304\rOBX|1|NM|^Weight||70|kg"


@pytest.mark.parametrize(
    "contents",
    [
        (patient("a"), patient("b")),
        (patient("a"), HL7),
        (patient("a", identifier=ids(mrn="1")), patient("b", "Jane Smith", identifier=ids(mrn="1"))),
        (patient("a", identifier=ids(mrn="1")), patient("b", born="1958-03-04", identifier=ids(mrn="1"))),
        (patient(), "Seen at home."),
        (patient(), "Patient: Mrs. Doe\nSeen."),
        (patient(), "Patient: DOE, JANE  MRN: 9\nSeen."),
        (fhir_note("n", "Seen."), "Patient: Jane Doe  DOB: 3/4/1950"),
        ("Patient: Jane Doe  DOB: 3/4/1950", "Patient: Jane Doe  MRN: 9"),
    ],
)
def test_one_person_is_one_chart(contents):
    assert len(charts(*contents)) == 1


@pytest.mark.parametrize(
    "contents",
    [
        (patient("1"), patient("1", "John Roe", "1961-01-01")),
        (patient("1", born=None), patient("1", "John Doe", None)),
        (patient("a"), patient("b", born="1975-06-07")),
        (patient("a", identifier=ids(mrn="1")), patient("b", identifier=ids(mrn="2"))),
        (
            patient("a", identifier=ids(mrn="1", plan="9")),
            patient("b", "Joan Doe", identifier=ids(mrn="2", plan="9")),
        ),
        (patient("a"), fhir_note("n", "Seen.", about="b")),
        (patient(), "Patient: John Roe  DOB: 1/1/1961\nSeen."),
        ("patient_id,note\n0,Seen.\n1,Seen.",),
        ("patient_id,mrn,note\n1,2,Seen.\n2,1,Seen.",),
        ("Patient,note\nPatient A,Seen.\nPatient B,Seen.",),
        ('{"patient": {"id": "a"}, "text": "Seen."}\n{"patient": {"id": "b"}, "text": "Seen."}',),
    ],
)
def test_two_people_are_two_charts_with_their_own_ids(contents):
    first, second = charts(*contents)
    assert first.documents and second.documents
    assert len({first.source_id, second.source_id} - {None}) == 2


def test_a_reused_patient_id_is_resolved_within_its_own_file():
    jane, john, nobody = charts(
        bundle(patient(), fhir_note("n", "Hers")),
        bundle(patient(name="John Roe", born="1961-01-01"), fhir_note("n", "His")),
        resource("Condition", "whose"),
        "No name here.",
    )
    assert [each.documents[0].text for each in (jane, john, nobody)] == ["Hers", "His", "No name here."]
    assert (nobody.source_id, nobody.patient.names) == (None, ())
    assert "several patients" in nobody.skipped[0].reason


def test_no_files_are_one_empty_chart():
    assert chart().documents == ()


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12))
def test_no_note_reaches_another_patients_chart(owners):
    people = [patient(f"p{n}", identifier=ids(mrn=f"m{n}")) for n in set(owners)]
    notes = [fhir_note(f"n{at}", f"p{n}", about=f"p{n}") for at, n in enumerate(owners)]
    texts = {
        each.source_id: [d.text for d in each.documents if not d.structured]
        for each in charts(*notes, *people)
    }
    assert texts == {f"p{n}": [f"p{n}"] * owners.count(n) for n in owners}


MARGARET = "Patient: Margaret Whitlock\nDOB: 03/04/1941\nMRN: 00123456\nSeen."


@pytest.mark.parametrize(
    "header",
    [
        "Patient: WHITLOCK, MARGARET A.  DOB: 3/4/41",
        "Patient: Peggy Whitlock\nDOB: 03/04/1941",
        "Patient: M. Whitlock\nMRN: 123456",
        "Patient: Mrs. Whitlock\nDOB: 4 March 1941",
        "Patient: Margaret Whitlock\nDOB: 04/03/1941",
        "Patient: Margret Whitlok\nDOB: 03/04/1941",
        "Patient: Maggie Whitlock\nMRN: H-99812",
        "Caregiver\nName: Tom Whitlock\nDOB: 05/06/1965",
        "Patient: Margaret Whitlock\nEmergency contact: Tom Whitlock, DOB: 05/06/1965",
        "Resident: Alan Reed, MD\nMRN: 00123456",
        "PT: Alan Reed\nPatient: Margaret Whitlock\nDOB: 03/04/1941",
    ],
)
def test_headers_written_by_different_hands_are_one_chart(header):
    assert len(chart(MARGARET, header).documents) == len(chart(header, MARGARET).documents) == 2


@pytest.mark.parametrize(
    "header",
    [
        "Patient: John Whitlock\nDOB: 05/06/1939",
        "Patient: John Whitlock\nMember ID: 00123456",
        "Patient: Mr. Whitlock\nDOB: 05/06/1939",
        "Patient: Mary Whitlock\nDOB: 03/04/1941",
        "Patient: Margaret Whitlock\nDOB: 07/09/1975",
        "MRN: 999\nDOB: 07/09/1975",
        "Resident: John Roe\nDOB: 07/09/1975",
        "Patient | DOB | MRN\nJohn Roe | 07/09/1975 | 999",
        "Physician\nName: Alan Reed\nPatient: John Roe\nDOB: 07/09/1975",
    ],
)
def test_a_spouse_twin_or_namesake_is_another_chart(header):
    assert len(charts(MARGARET, header)) == 2
