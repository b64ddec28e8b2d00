import pytest

from chartfleet.contracts.documents import Signature
from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.tool import ToolError
from runners.retrieval.chart import IndexedChart
from runners.tools.build_timeline_tool import BuildTimeline
from runners.tools.date_tool import DaysBetween, ShiftDate
from runners.tools.get_document_signatures_tool import GetDocumentSignatures
from tests.support.cases import START, note

SIGNED = note("a", 0, signatures=[Signature(signer="A. Raman", credential="MD", date=START, source="text")])
UNSIGNED, UNKNOWN, UNDATED, HIDDEN = note("b", 20, signatures=()), note("c", 3), note("d", None), note("e")
ALLOWED = [each.id for each in (SIGNED, UNSIGNED, UNKNOWN, UNDATED)]


def use(tool, **arguments):
    ctx = RunContext(None, IndexedChart([SIGNED, UNSIGNED, UNKNOWN, UNDATED, HIDDEN]))
    return tool.call(tool.arguments(**arguments), ctx, Shown())


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (SIGNED, "signer: A. Raman, credential: MD, date: 2026-03-02, source: text"),
        (UNSIGNED, "known to be unsigned"),
        (UNKNOWN, "not the same as unsigned"),
    ],
)
def test_signatures(document, words):
    assert words in use(GetDocumentSignatures(ALLOWED), document_id=document.id)


def test_a_timeline_orders_by_date_and_sets_the_undated_apart():
    timeline = use(BuildTimeline(ALLOWED), document_ids=ALLOWED)
    assert timeline.index(UNKNOWN.id) < timeline.index(UNSIGNED.id)
    assert "Longest gap: 17 days, from 2026-03-05 to 2026-03-22" in timeline
    assert f"not placed: {UNDATED.id}" in timeline


def test_date_arithmetic():
    assert use(ShiftDate(), date="2024-03-01", days=-1) == "2024-02-29 (Thursday)"
    assert use(DaysBetween(), start_date="2026-03-09", end_date="2026-03-02") == "-7 days"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        (GetDocumentSignatures(ALLOWED), {"document_id": HIDDEN.id}),
        (BuildTimeline(ALLOWED), {"document_ids": [HIDDEN.id]}),
        (ShiftDate(), {"date": "03/04/2026", "days": 1}),
        (ShiftDate(), {"date": "2026-03-04", "days": 10**10}),
    ],
)
def test_a_mistake_is_one_that_the_model_can_mend(tool, arguments):
    with pytest.raises(ToolError):
        use(tool, **arguments)
