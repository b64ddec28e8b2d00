"""A chart as the field agent first sees it: a bounded list of its documents, or all of their text."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

from chartfleet.contracts.documents import Document
from chartfleet.contracts.evidence import Span
from runners.core.chart import Chart
from runners.core.markup import as_data, document_tag
from runners.core.model import CHARS_PER_TOKEN

MANIFEST_ID = "manifest"
ENTRIES_PER_PAGE = 160
STRUCTURED_ENTRIES = 40
"""Places that notes leave free, so that the newest coded data is listed too."""
KINDS_NAMED = 40


class Manifest:
    def __init__(self, documents: Iterable[Document]) -> None:
        self.documents = sorted((each for each in documents if each.text.strip()), key=reading_order)
        self._chars = sum(len(document.text) for document in self.documents)

    def of_kind(self, kind: str) -> Sequence[Document]:
        """With no kind, every document."""
        wanted = _kind_name(kind)
        return [each for each in self.documents if not wanted or _kind_name(each.kind) == wanted]

    def fits(self, tokens: int) -> bool:
        """Whether the whole text is this small. Bytes track tokens across scripts better than characters."""
        room = tokens * CHARS_PER_TOKEN
        return self._chars <= room and self._whole_bytes <= room

    @cached_property
    def whole(self) -> str:
        entries = (document_tag(document, document.text) for document in self.documents)
        return "\n".join(["<manifest>", *entries, "</manifest>"])

    @cached_property
    def whole_spans(self) -> tuple[Span, ...]:
        return tuple(Span(document_id=each.id, start=0, end=len(each.text)) for each in self.documents)

    @cached_property
    def _whole_bytes(self) -> int:
        return len(self.whole.encode())

    @cached_property
    def listing(self) -> str:
        notes = [document for document in self.documents if not document.structured]
        coded = self.documents[len(notes) :]
        note_places = min(len(notes), ENTRIES_PER_PAGE - min(len(coded), STRUCTURED_ENTRIES))
        coded_places = ENTRIES_PER_PAGE - note_places
        listed = notes[:note_places] + coded[:coded_places]
        lines = ["<manifest>", *(document_tag(each, chars=len(each.text)) for each in listed), "</manifest>"]
        if rest := notes[note_places:] + coded[coded_places:]:
            kinds = Counter(_kind_name(document.kind) for document in rest).most_common(KINDS_NAMED)
            counts = as_data(", ".join(f"{kind} ({count})" for kind, count in kinds))
            lines.append(
                f"{len(rest)} older or undated documents are not listed. By kind: {counts}. To list them, "
                f'call fetch_document with the id "{MANIFEST_ID}", or "{MANIFEST_ID}:KIND", and a page.'
            )
        return "\n".join(lines)


_manifests: WeakKeyDictionary[Chart, Manifest] = WeakKeyDictionary()


def manifest_of(chart: Chart) -> Manifest:
    """Built once for a chart, and dropped with it."""
    if chart not in _manifests:
        _manifests[chart] = Manifest(chart.documents.values())
    return _manifests[chart]


def reading_order(document: Document) -> tuple[bool, int, str]:
    """Notes first, newest first. The id breaks ties, so every worker builds the same bytes."""
    return document.structured, -(document.date or dt.date.min).toordinal(), document.id


def _kind_name(kind: str) -> str:
    return " ".join(kind.split())[:60].strip().casefold()
