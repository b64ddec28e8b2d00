"""The citation gate: a quote counts only if it is in what this agent was shown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from chartfleet.contracts.config import Gates
from chartfleet.contracts.documents import Document
from chartfleet.contracts.evidence import Citation, Quote, Span
from chartfleet.contracts.flags import Flag, Reason
from gates.negation import clipped_negation, states_absence
from gates.outcome import Outcome
from gates.quotes import Located, locate_quote, occurrences
from gates.substance import too_slight

MAX_QUOTES = 100
"""Quotes read for one answer."""
_MAX_OCCURRENCES = 40
_CONTEXT_CHARS = 200
_DETAIL_CHARS = 200
_SENTENCE_END = re.compile(r"(?<=[.!?。])(?<!\b[DM]r\.)(?<!\bMrs\.)(?<!\bMs\.)\s+(?![a-z])|\n(?![ \t]*[a-z])")

Regions = dict[str, list[tuple[int, int]]]
"""Stretches of text, by document id."""


@dataclass(frozen=True)
class CitationCheck:
    citations: tuple[Citation, ...]
    dropped: tuple[Flag, ...]
    """Why each quote that does not count was dropped."""
    outcome: Outcome


def check_citations(
    quotes: Sequence[Quote],
    evidence: Sequence[Span],
    documents: Mapping[str, Document],
    config: Gates,
    *,
    affirms: str | None = None,
) -> CitationCheck:
    """Turn quotes into citations. `affirms` is the wording that the answer asserts, if it asserts any."""
    evidence = [span for span in evidence if span.document_id in documents]
    if config.verify_citations:
        regions = _joined(_truncated(evidence, config.evidence_chars))
    else:
        regions = {id_: [(0, len(document.text))] for id_, document in documents.items()}
    affirming = config.verify_citations and affirms is not None and not states_absence(affirms)
    citations: dict[tuple[str, int, int], Citation] = {}
    dropped: list[Flag] = []
    for quote in islice(dict.fromkeys(quotes), MAX_QUOTES):
        if len(citations) == config.max_citations:
            break
        if config.verify_citations and too_slight(quote.quote[:_DETAIL_CHARS]):
            dropped.append(_flag(Reason.QUOTE_TOO_SLIGHT, quote))
            continue
        cited = _cite(quote, _matches(quote, regions, documents, config), affirming)
        if isinstance(cited, Citation):
            citations.setdefault((cited.document_id, cited.start, cited.end), cited)
        else:
            dropped.append(cited or _flag(_why_missing(quote, evidence, documents, config), quote))
    # With verification off a quote is taken on trust, though only the chart's own text can be cited.
    trusted = not config.verify_citations and any(quote.quote.strip() for quote in quotes)
    if citations or trusted or not config.require_citation:
        return CitationCheck(tuple(citations.values()), tuple(dropped), Outcome())
    flag = Flag(reason=Reason.NO_CITATION, detail=f"quotes given: {len(quotes)}; kept: 0")
    return CitationCheck((), tuple(dropped), Outcome(flag))


def _truncated(evidence: Iterable[Span], limit: int) -> Iterator[Span]:
    """The first `limit` characters shown. Text that was shown again is counted once."""
    counted: Regions = {}
    for span in evidence:
        earlier = counted.setdefault(span.document_id, [])
        position = span.start
        for start, end in [*sorted(earlier), (span.end, span.end)]:
            fresh = max(0, min(start, span.end) - position)
            if fresh > limit:
                yield Span(document_id=span.document_id, start=span.start, end=position + limit)
                return
            limit, position = limit - fresh, max(position, end)
        earlier.append((span.start, span.end))
        yield span


def _joined(spans: Iterable[Span]) -> Regions:
    """Spans that touch or overlap become one, so that a quote may cross from one page to the next."""
    regions: Regions = {}
    for span in spans:
        regions.setdefault(span.document_id, []).append((span.start, span.end))
    for id_, stretches in regions.items():
        merged: list[tuple[int, int]] = []
        for start, end in sorted(stretches):
            if merged and start <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        regions[id_] = merged
    return regions


def _matches(
    quote: Quote, regions: Regions, documents: Mapping[str, Document], config: Gates
) -> Iterator[tuple[Document, Located]]:
    """Where the quote is in the document that it names, or else in the first other that holds it."""
    for id_ in sorted(regions, key=lambda id_: id_ != quote.document_id):
        document, matched = documents[id_], False
        for start, end in regions[id_]:
            for located in occurrences(quote.quote, document.text, config.quote_similarity, start, end):
                matched = True
                yield document, located
        if matched:
            return


def _cite(
    quote: Quote, matches: Iterator[tuple[Document, Located]], affirming: bool
) -> Citation | Flag | None:
    flag = None
    for document, (start, end) in islice(matches, _MAX_OCCURRENCES):
        if affirming and (denial := clipped_negation(document.text, start, end)):
            flag = flag or _flag(Reason.NEGATION_CLIPPED, quote, f'; left out: "{denial}"')
            continue
        return Citation(
            document_id=document.id,
            page=document.page_at(start),
            start=start,
            end=end,
            quote=document.text[start:end],
            context=_context(document.text, start, end),
            title=document.title,
        )
    return flag


def _why_missing(
    quote: Quote, evidence: Sequence[Span], documents: Mapping[str, Document], config: Gates
) -> Reason:
    was_cut = sum(span.end - span.start for span in evidence) > config.evidence_chars
    if was_cut and any(_matches(quote, _joined(evidence), documents, config)):
        return Reason.EVIDENCE_TRUNCATED
    # One search of the whole chart costs far less than one for each of its documents.
    chart = "\n\0 0 \0\n".join(document.text for document in documents.values())
    if locate_quote(quote.quote, chart, config.quote_similarity):
        return Reason.QUOTE_NOT_SHOWN
    return Reason.QUOTE_NOT_FOUND


def _context(text: str, start: int, end: int) -> str:
    """The sentences that the quote lies in."""
    earliest, latest = max(0, start - _CONTEXT_CHARS), end + _CONTEXT_CHARS
    for boundary in _SENTENCE_END.finditer(text, earliest, start + 1):
        earliest = min(start, boundary.end())
    closing = _SENTENCE_END.search(text, end, latest)
    return text[earliest : closing.start() if closing else latest].strip()


def _flag(reason: Reason, quote: Quote, more: str = "") -> Flag:
    return Flag(reason=reason, detail=f'"{quote.quote[:_DETAIL_CHARS]}" in {quote.document_id[:64]}{more}')
