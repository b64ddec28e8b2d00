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
