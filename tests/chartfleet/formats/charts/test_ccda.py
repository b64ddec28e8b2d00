import datetime as dt

from tests.support.charts import b64, chart, document, public, refusal


def cda(body, header='<id root="1.2" extension="a"/>'):
    return f"""<ClinicalDocument xmlns="urn:hl7-org:v3">{header}<title>Summary</title>
        <effectiveTime value="20260304233000.5-0800"/><component>{body}</component></ClinicalDocument>"""


def section(inside):
    problems = f"<section><title>Problems</title>{inside}</section>"
    return f"<structuredBody><component>{problems}</component></structuredBody>"


def test_every_vendors_sample_is_read():
    read = public("ccda")
    documents = [each for one in read for each in one.documents]
    assert (len(read), len(documents)) == (12, 17)
    assert [each.title for each in documents if each.date is None] == ["Kinsights CCDA"]
    assert (
        sum(any(s.source == "legalAuthenticator" for s in each.signatures or ()) for each in documents) == 10
    )
    assert [each.path.rpartition("/")[2] for one in read for each in one.skipped] == [
        "HL7_Samples_UD.sample.xml#body"
    ]
    assert any("\ncodeine | Nausea | Moderate | Active\n" in each.text for each in documents)


def test_entries_stand_in_for_a_missing_narrative_and_keep_negation():
    entry = """<entry><act><code code="CONC"/><entryRelationship><observation negationInd="true">
        <code code="ASSERTION"/><value displayName="Diabetes"/>
        </observation></entryRelationship></act></entry>"""
    read = document(cda(section(f"<text/>{entry}")))
    assert read.text.endswith("Problems\nNot present: Diabetes")
    assert (read.date, read.signatures, read.source_id) == (dt.date(2026, 3, 4), None, "1.2^a")
    assert "Diabetes" not in document(cda(section(f"<text>None known.</text>{entry}"))).text


def test_an_embedded_body_is_read():
    rtf = b64(r"{\rtf1 Wound is closed.}")
    read = document(cda(f'<nonXMLBody><text representation="B64">{rtf}</text></nonXMLBody>'))
    assert (read.title, read.text) == ("Summary", "Wound is closed.")


def test_a_signature_that_is_only_required_is_not_one():
    header = '<legalAuthenticator><time value="20260304"/><signatureCode code="X"/></legalAuthenticator>'
    assert document(cda(section("<text>Seen.</text>"), header)).signatures == ()


def test_a_later_version_or_a_replacement_stands_alone():
    first = '<id root="1"/><setId root="9"/><versionNumber value="1"/>'
    second = '<id root="2"/><setId root="9"/><versionNumber value="2"/>'
    replacement = (
        '<id root="3"/><relatedDocument typeCode="RPLC"><parentDocument><id root="1"/></parentDocument>'
    )
    for header in (second, f"{replacement}</relatedDocument>"):
        (only,) = chart(
            cda(section("<text>New</text>"), header), cda(section("<text>Old</text>"), first)
        ).documents
        assert only.text.endswith("New")


def test_entities_are_refused(tmp_path):
    (tmp_path / "other").write_text("outside")
    doctype = f'<!DOCTYPE ClinicalDocument [<!ENTITY x SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    assert "declares entities" in refusal(doctype + cda(section("<text>&x;</text>")))


def test_the_header_names_who_to_call():
    contact = """<participant><associatedEntity classCode="ECON"><code displayName="Daughter"/>
        <telecom value="tel:555-0100"/><associatedPerson><name>Ann Doe</name></associatedPerson>
        </associatedEntity></participant>"""
    text = document(cda(section("<text>None.</text>"), contact)).text
    assert "Related person: Ann Doe, emergency contact, Daughter, 555-0100" in text


def test_a_note_within_a_summary_has_its_own_day():
    act = f'<act><text representation="B64">{b64("Seen.")}</text><effectiveTime value="20260102"/></act>'
    _, note = chart(cda(section(f"<text>See the note.</text><entry>{act}</entry>"))).documents
    assert (note.text, note.date) == ("Seen.", dt.date(2026, 1, 2))
