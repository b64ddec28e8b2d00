import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.charts import b64, chart, document, public


def mdm(*observations, event="T02", id="d1", parent="", sent="20260305"):
    txa = [
        "TXA",
        "1",
        "PR",
        "",
        "20260304",
        *[""] * 7,
        id,
        parent,
        "",
        "",
        "",
        "AU",
        *[""] * 4,
        "7^Lee^Ann^^^^MD",
    ]
    header = f"MSH|^~\\&|||||{sent}1200||MDM^{event}\rPID|||77||DOE^JANE||19500304"
    return "\r".join([header, "|".join(txa), *(f"OBX|1|{each}" for each in observations)])


def test_the_public_messages_are_read():
    read = {each.patient.names[0]: each for each in public("hl7v2")}
    assert len(read) == 7
    (glucose,) = read["EVE E EVERYWOMAN"].documents
    assert "GLUCOSE: 182 mg/dl (high, reference range 70_105)" in glucose.text
    assert glucose.date == dt.date(2002, 2, 15)
    assert read["Frederick Clark"].documents[0].signatures == ()


def test_a_document_has_its_header_and_lines():
    read = document("\x0b" + mdm("TX|||One\\.br\\A & B", "TX|||Two~Three", "TX|||Wrong||||||W") + "\r\x1c\r")
    assert (read.text, read.title, read.source_id) == ("One\nA & B\nTwo\nThree", "Progress note", "d1")
    assert (read.date, read.signatures[0].signer) == (dt.date(2026, 3, 4), "Ann Lee")


def test_an_embedded_file_is_read():
    assert document(mdm(f"ED|||^text^html^Base64^{b64('<p>Seen.</p>')}")).text == "Seen."


def test_edits_replace_addenda_add_and_cancellations_retract():
    def texts(**later):
        return {
            each.text
            for each in chart(mdm("TX|||Old") + "\r" + mdm("TX|||New", sent="20260306", **later)).documents
        }

    assert texts(event="T08") == texts(event="T10", id="d2", parent="d1") == {"New"}
    assert texts(event="T06") == texts(event="T02") == {"Old", "New"}
    assert texts(event="T11") == set()


@given(st.text("ab|^~\\& FSRET.", min_size=1))
def test_escaped_text_is_read_back(text):
    escaped = text.translate({ord(mark): f"\\{code}\\" for mark, code in zip("|^~\\&", "FSRET", strict=True)})
    assert document(mdm(f"TX|||x{escaped}x")).text == f"x{text}x"


@pytest.mark.parametrize(
    ("results", "text"),
    [
        (["CE|^Culture||^No growth & no yeast"], "Culture: No growth & no yeast"),
        (["ED|||^text^plain^A^No mass & no effusion"], "No mass & no effusion"),
        (["TX|||Caf\\XE9\\ au lait"], "Café au lait"),
        (["FT|||{\\E\\rtf1\\E\\ansi No pneu", "FT|||monia\\E\\par}"], "No pneumonia"),
    ],
)
def test_results_as_senders_write_them_lose_no_words(results, text):
    segments = ["MSH|^~\\&|||||20260304||ORU^R01", *(f"OBX|1|{each}" for each in results)]
    assert document("\r".join(segments)).text == text


def test_a_report_sent_as_strings_is_prose_with_its_signature():
    lines = ["There is no", "free fluid.", "", "Electronically signed by Bo Lee, MD"]
    order = "MSH|^~\\&|||||20260305||ORU^R01\rPID|||77\rOBR|1||9|US^Ultrasound\rDG1|1||R10^Abdominal pain"
    read = document("\r".join([order, *(f"OBX|1|ST|&GDT|1|{line}" for line in lines)]))
    assert read.text == "\n".join(["Ultrasound", "Diagnosis: Abdominal pain", *lines])
    assert (read.structured, read.signatures[0].signer) == (False, "Bo Lee")


@pytest.mark.parametrize(
    "observations",
    [
        ["ST|N^Note||Denies", "ST|N^Note||pain."],
        ["TX|||Denies pa\rADD|in."],
        ["FT|||{\\E\\rtf1 Denies\\E\\par", "FT|||pain.}"],
        ["TX|||<html><p>Denies", "TX|||<b>pain.</b></html>"],
        [f"ED|||^TXT^Base64^{b64('Denies pain.')}"],
        [f"ED|||{b64('Denies pain.')}"],
    ],
)
def test_no_word_is_lost_however_the_text_is_cut_up(observations):
    assert document(mdm(*observations)).text.removeprefix("Note:").split() == ["Denies", "pain."]


def test_a_later_notice_of_a_signature_signs_the_document():
    draft = mdm("TX|||Seen.").replace("|AU|", "|DI|")
    (signed,) = (read := chart(mdm(event="T03", sent="20260306"), draft)).documents
    assert (signed.signatures[0].signer, read.skipped) == ("Ann Lee", ())
    (unsigned,) = (read := chart(mdm(event="T03", id="another"), draft)).documents
    assert (unsigned.signatures, len(read.skipped)) == ((), 1)


def test_the_day_of_dictation_yields_to_the_notes_own_date_of_service():
    def dated(text):
        return document(mdm(f"TX|||{text}").replace("|20260304|||", "|||20260309|")).date

    assert (dated("Date of service: 3/2/2026"), dated("Seen.")) == (dt.date(2026, 3, 2), dt.date(2026, 3, 9))
