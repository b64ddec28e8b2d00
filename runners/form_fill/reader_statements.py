"""A chart's sentences and lines, each under its heading: the unit that the reader shows and quotes."""

import datetime as dt
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from chartfleet.contracts.documents import Document
from chartfleet.contracts.evidence import Quote, Span
from gates.tokens import fold
from runners.retrieval.passages import Bounds, sentences
from runners.retrieval.terms import placed_terms, terms

HEADING_REACH = 1_500
MAX_SECTION_CHARS = 600

_MARKER = re.compile(r"(?:[#>*•-]+\s+|\d\d?[.)]\s+)*")
_HEADING = re.compile(r"#+\s.{1,80}|[^\n.:]{2,60}:\**|[A-Z][A-Z &/,'-]{3,60}|\*\*[^*\n]{2,60}\*\*")
_LABEL = re.compile(r"[^\n.:]{2,40}:")
# Notes state these without the word that a form asks for them by.
_IMPLIED = {
    "age old years": r"\b(?:\d{1,3}|\w+(?:ty|teen)(?:-\w+)?)[\s-]*(?:(?:years?|yrs?)[\s-]*(?:old|of\s+age)|y/?o|y\.o)\b",
    "sex male": r"\b(?:man|male|gentleman|boy|mr)\b",
    "sex female": r"\b(?:woman|female|lady|girl|mrs|ms(?=\.))\b",
    "systolic diastolic blood pressure": r"\b\d{2,3}\s?/\s?\d{2,3}(?=\s?mm\s?hg)",
    "systolic diastolic": r"\b(?:bp|blood\s+pressure)\b",
    "name": r"\A\W*patient\W*:|\b(?:mrs?|ms)\.\s|\bis\s+an?\s+(?:\w+\s+){0,2}\d+[\s-]*(?:year|y/?o)",
}


@dataclass(frozen=True, repr=False)
class Statement:
    document: Document
    start: int
    end: int
    heading: Bounds | None = None

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]

    @property
    def date(self) -> dt.date:
        return self.document.date or dt.date.min

    @property
    def spans(self) -> list[Span]:
        bounds = filter(None, [self.heading, (self.start, self.end)])
        return [Span(document_id=self.document.id, start=start, end=end) for start, end in bounds]

    @property
    def quote(self) -> Quote:
        return Quote(document_id=self.document.id, quote=self.text)

    @cached_property
    def title(self) -> str:
        return self.document.text[slice(*self.heading)].strip("*: ") if self.heading else ""

    @cached_property
    def shown(self) -> str:
        """What the model reads."""
        return " ".join((f"{self.title}: {self.text}" if self.title else self.text).split())

    @cached_property
    def folded(self) -> str:
        return fold(" ".join(self.text.split()))

    @cached_property
    def mentions(self) -> list[tuple[str, int, int]]:
        """Each term, said or implied, and where it stands in `folded`."""
        implied = [
            (term, *found.span())
            for words, wording in _IMPLIED.items()
            for found in re.finditer(wording, self.folded)
            for term in terms(words)
        ]
        return placed_terms(self.folded) + implied

    def section(self) -> list["Statement"]:
        """Everything under this statement's heading, or nothing if that is too long to be one answer."""
        if not self.heading:
            return []
        reach = min(len(self.document.text), self.heading[1] + 2 * MAX_SECTION_CHARS)
        under = [
            each
            for each in _statements(self.document, self.heading[1], reach)
            if each.heading == self.heading
        ]
        return under if under and under[-1].end - under[0].start <= MAX_SECTION_CHARS else []


def statements_in(spans: Iterable[Span], documents: Mapping[str, Document]) -> list[Statement]:
    found = {
        (span.document_id, each.start): each
        for span in spans
        for each in _statements(documents[span.document_id], span.start, span.end)
    }
    return list(found.values())


def _statements(document: Document, start: int, end: int) -> Iterator[Statement]:
    text = document.text
    heading: Bounds | None = None
    label: Bounds | None = None
    before = sentences(text, max(0, start - HEADING_REACH), start)
    for first, last in [*before, *sentences(text, start, end)]:
        opens_line = not text[max(0, first - 8) : first].rpartition("\n")[2].strip()
        marker = _MARKER.match(text, first, last)
        words = marker.end() if marker else first
        if opens_line and _HEADING.fullmatch(text, first, last) and text[first] not in "-•":
            heading, label = (words, last), None
            continue
        if opens_line:
            label = None
        own_label = _LABEL.match(text, words, last)
        if first >= start and words < last:
            yield Statement(document, words, last, heading if own_label else label or heading)
        # "Family history: ..." covers the rest of its line.
        if own_label and opens_line and "family" in own_label[0].lower():
            label = own_label.span()
