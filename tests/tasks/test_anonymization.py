"""What the provider's end sees of each kind of job on real workers."""

import pytest

from chartfleet import Document
from tests.support.fleet import WHO, form
from tests.support.generic_model import GenericModel
from tests.support.provider import answer, call

PLANTED = ["Zebediah", "Quillfeather", "7734-2291", "04/17/1941", "555-0142", "Larkspur", "zq41@example.org"]
LINE = "Mr. Quillfeather (MRN 7734-2291) weighs 177 lb today."
NOTE = Document(
    title="Visit, Zebediah Quillfeather",
    date="2026-03-09",
    text="Patient: Zebediah Quillfeather\nDOB: 04/17/1941\nMRN: 7734-2291\nPhone: (617) 555-0142\n"
    f"Seen at 18 Larkspur Lane. E-mail zq41@example.org\n{LINE}\nSigned by T. Moreno, RN, 2026-03-09.",
)
CONFIG = {"privacy": {"anonymize": True}, "loop": {"preload_tokens": 0}}
QUESTIONS = {"questions": [{"id": "weighed", "question": "Was Zebediah Quillfeather weighed?"}]}
HISTORY = [{"role": "user", "text": "I am calling Zebediah on 617-555-0142."}]


def copies_the_line(request):
    if not request.results:
        return call("fetch_document", document_id=NOTE.id)
    return answer("177", (NOTE.id, next(line for line in request.text.splitlines() if "177 lb" in line)))


@pytest.mark.parametrize(
    ("method", "arguments", "value"),
    [
        ("fill_form", {"form": form(1)}, 177),
        ("audit", {"questions": QUESTIONS}, "pass"),
        (
            "audit",
            {"questions": QUESTIONS, "config": CONFIG | {"audit": {"sub_claim_fan_out": True}}},
            "pass",
        ),
        ("ask", {"question": "What does Quillfeather weigh?", "history": HISTORY}, LINE),
    ],
    ids=["form", "audit", "fan-out", "chat"],
)
def test_no_identifier_is_sent_and_citations_point_into_the_real_chart(fleet, method, arguments, value):
    fleet.client.add_documents(**WHO, documents=[NOTE])
    fleet.server.respond = copies_the_line if method == "fill_form" else GenericModel("177 lb")
    job = getattr(fleet.client, method)(**WHO | {"config": CONFIG} | arguments)
    [item] = job.wait(90).items

    sent = "\n".join(request.raw for request in fleet.server.requests)
    assert [each for each in PLANTED if each.lower() in sent.lower()] == []
    assert "RN, 2026-03-09" in sent
    [citation] = item.citations
    assert (item.value, citation.quote, NOTE.text[citation.start : citation.end]) == (value, LINE, LINE)
    if method == "ask":
        assert "".join(chunk.text for chunk in job.stream() if chunk.type == "token") == LINE


def test_the_callers_id_for_the_patient_is_hidden_too(fleet):
    fleet.add("88123407\nWeight today 177 lb.", patient_id="88123407")
    result = fleet.fill(patient_id="88123407", config=CONFIG).wait(90)
    assert result.items[0].value == 177
    assert not any("88123407" in request.raw for request in fleet.server.requests)
