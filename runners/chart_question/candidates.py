"""Which documents are put before the selector, so that its prompts are bounded whatever the chart's size."""

from chartfleet.contracts.audit import Plan
from chartfleet.contracts.documents import Document
from chartfleet.contracts.evidence import Span
from runners.core.chart import Chart
from runners.tools.manifest import manifest_of

MAX_CANDIDATES = 240
PASSAGES_SEARCHED = 400
MATCHES_IN_TIME = 120
MATCHES_OUT_OF_TIME = 20
"""A late document is how lateness is shown, so the window does not shut these out."""


def candidates(question: str, plan: Plan, chart: Chart) -> list[tuple[Document, Span | None]]:
    """The likeliest documents first, each with the passage of it that matches best."""
    query = " ".join([*plan.documents, *(criterion.text for criterion in plan.criteria), question])
    best: dict[str, Span] = {}
    for span in chart.search(query, PASSAGES_SEARCHED):
        best.setdefault(span.document_id, span)
    matches = [chart.documents[key] for key in best]
    newest = manifest_of(chart).documents

    def in_time(document: Document) -> bool:
        return plan.admits(document.date)

    tiers = [
        [document for document in matches if in_time(document)][:MATCHES_IN_TIME],
        [document for document in matches if not in_time(document)][:MATCHES_OUT_OF_TIME],
        filter(in_time, newest),
        matches,
        newest,
    ]
    chosen: dict[str, Document] = {}
    for document in (document for tier in tiers for document in tier):
        chosen[document.id] = document
        if len(chosen) == MAX_CANDIDATES:
            break
    return [(document, best.get(key)) for key, document in chosen.items()]
