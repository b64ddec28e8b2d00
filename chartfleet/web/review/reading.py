"""A document laid out for reading: one part of it, page by page, with an answer's quotes marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from chartfleet.contracts.documents import Document
from chartfleet.contracts.evidence import Citation
from chartfleet.formats.exports.highlights import Piece, split

PART_CHARS = 200_000
"""A browser takes seconds to lay out much more than this."""


@dataclass(frozen=True)
class Reading:
    document: Document
    pages: list[tuple[int, list[Piece[int]]]]
    """Each page's number and pieces. A mark's key is its quote's number, from 1."""
    anchor: Piece[int] | None
    """Where the chosen quote begins."""
    part: int
    parts: int


def lay_out(
    document_id: str, document: Document, citations: Sequence[Citation], quote: int | None, part: int | None
) -> Reading:
    """Unless a part is asked for, it is the one in which quote number `quote` begins."""
    spans = {n: each for n, each in enumerate(citations, 1) if each.document_id == document_id}
    chosen = spans.get(quote or 0)
    cuts = _cuts(len(document.text), list(spans.values()))
    holding = sum(cut <= chosen.start for cut in cuts[:-1]) if chosen else 1
    part = min(part or holding, len(cuts) - 1)
    first, last = cuts[part - 1], cuts[part]
    pages = []
    for start, end in pairwise(
        sorted({first, last, *(at for at in document.page_starts if first < at < last)})
    ):
        within = [(each.start - start, each.end - start, n) for n, each in spans.items()]
        pages.append((document.page_at(start), split(document.text[start:end], within)))
    anchor = next((piece for _, pieces in pages for piece in pieces if quote in piece.marks), None)
    return Reading(document, pages, anchor, part, len(cuts) - 1)


def _cuts(length: int, citations: Sequence[Citation]) -> list[int]:
    """Where parts begin, and the last ends. No cut falls inside a quote, where half could mislead."""
    inner = set()
    for cut in range(PART_CHARS, length, PART_CHARS):
        for each in sorted(citations, key=lambda each: each.start):
            cut = each.end if each.start < cut < each.end else cut
        inner.add(cut)
    return [0, *sorted(cut for cut in inner if cut < length), length]
