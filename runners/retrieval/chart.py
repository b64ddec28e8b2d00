"""A chart held in memory."""

from collections.abc import Iterable, Sequence

from chartfleet.contracts.documents import Demographics, Document, Skipped
from chartfleet.contracts.evidence import Span


class IndexedChart:
    def __init__(
        self,
        documents: Iterable[Document],
        patient: Demographics | None = None,
        unread: Sequence[Skipped] = (),
    ) -> None:
        self.documents = {document.id: document for document in documents}
        self.patient = patient or Demographics()
        self.unread = unread

    def search(self, query: str, limit: int = 8) -> Sequence[Span]:
        words = set(query.lower().split())
        ranked = sorted(self.documents.values(), key=lambda d: -len(words & set(d.text.lower().split())))
        return [Span(document_id=d.id, start=0, end=min(len(d.text), 1000)) for d in ranked[:limit]]
