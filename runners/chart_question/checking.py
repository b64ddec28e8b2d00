"""The gates that both surfaces run on a draft's quotes. Pure, so that it can be replayed."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from chartfleet.contracts.audit import Plan, QuestionDraft, Selection
from chartfleet.contracts.config import Gates
from chartfleet.contracts.documents import Document
from chartfleet.contracts.evidence import Citation, Quote, Span
from chartfleet.contracts.flags import Flag, Reason
from gates.absence import UNREADABLE, Search
from gates.citations import MAX_QUOTES, check_citations
from gates.confidence import check_confidence
from gates.grounding import check_grounding
from gates.instructions import check_instructions
from gates.verification import Backing


@dataclass(frozen=True, repr=False)
class Checked:
    """What became of a draft's quotes."""

    backings: list[Backing]
    untagged: list[Citation]
    """Quotes that were offered for none of several criteria."""
    conflicting: list[Citation]
    conflict: Flag | None
    dropped: list[Flag]
    uncited: Flag | None
    """Set where a quote is required and none survived."""

    @property
    def supporting(self) -> list[Citation]:
        """Each criterion's first quote, then each one's second, and so on."""
        rounds = zip_longest(*(backing.citations for backing in self.backings), self.untagged)
        return distinct(citation for round_ in rounds for citation in round_ if citation)

    def shown(self, config: Gates) -> list[Citation]:
        """At most max_citations, except that a conflict always shows both sides."""
        against = self.conflicting[: max(1, config.max_citations // 2)]
        return self.supporting[: max(1, config.max_citations - len(against))] + against


def check_quotes(
    draft: QuestionDraft,
    evidence: Sequence[Span],
    documents: Mapping[str, Document],
    as_of: dt.date,
    config: Gates,
    affirms: Sequence[str | None] = (),
) -> Checked:
    """`affirms` holds, for each criterion in turn, the wording that its quotes are said to bear out."""
    dropped: list[Flag] = []
    held: list[bool] = [not config.require_citation]

    def verified(quotes: Iterable[Quote], wording: str | None = None) -> list[Citation]:
        if not (given := list(quotes)):
            return []
        check = check_citations(given, evidence, documents, _keeping_all(config), affirms=wording)
        dropped.extend(check.dropped)
        held.append(check.outcome.held)
        return list(check.citations)

    criteria = draft.plan.criteria
    numbers = range(1, len(criteria) + 1)
    backings = [
        Backing(
            criterion,
            verified((c for c in draft.citations if len(criteria) == 1 or c.criterion == number), wording),
            documents,
            as_of,
        )
        for number, criterion, wording in zip_longest(numbers, criteria, affirms)
    ]
    untagged = verified(c for c in draft.citations if len(criteria) != 1 and c.criterion not in numbers)
    uncited = None if any(held) else Flag(reason=Reason.NO_CITATION)
    # A quote cannot contradict itself. Any other claim of a conflict counts, even if its quote is bad.
    offered = {(claim.document_id, claim.quote) for claim in draft.citations}
    against = [q for q in draft.conflicting if q.quote.strip() and (q.document_id, q.quote) not in offered]
    conflict = Flag(reason=Reason.CONFLICTING_EVIDENCE) if against else None
    return Checked(backings, untagged, verified(against), conflict, dropped, uncited)


def doubts_of_any(
    draft: QuestionDraft,
    checked: Checked,
    evidence: Sequence[Span],
    documents: Mapping[str, Document],
    config: Gates,
) -> list[Flag | None]:
    return [
        check_instructions(checked.supporting, documents).flag,
        check_confidence(draft.confidence, config).flag,
        check_grounding(evidence, documents).flag if config.grounding else None,
    ]


def why_unasked(selection: Selection) -> Flag | None:
    """Why no agent saw the question, if none did."""
    if selection.selected:
        return None
    detail = f"{UNREADABLE}: {selection.unreadable}" if selection.unreadable else ""
    return Flag(
        reason=Reason.NO_RELEVANT_DOCUMENT if selection.chart_size else Reason.EMPTY_CHART, detail=detail
    )


def doubts_of_plan(plan: Plan) -> list[Flag]:
    """Why the question's time limit is not known."""
    doubts = [(Reason.MISSING_ANCHOR, criterion.missing_anchor) for criterion in plan.criteria]
    doubts.append((Reason.TIMING_NOT_CHECKED, plan.unchecked))
    return [Flag(reason=reason, detail=detail) for reason, detail in doubts if detail]


def doubt_of_latest(checked: Checked, search: Search) -> Flag | None:
    """What is current cannot be told while a relevant document newer than every quote is unread."""
    days = [day for each in checked.supporting if (day := search.documents[each.document_id].date)]
    if search.plan.needs != "latest" or not days:
        return None
    unread = (key for key in search.selection.selected if key in search.documents and key not in search.read)
    dates = (search.documents[key].date for key in unread)
    newer = sum(day is not None and day > max(days) for day in dates)
    return (
        Flag(reason=Reason.PARTLY_READ, detail=f"newer documents not read in full: {newer}")
        if newer
        else None
    )


def distinct(citations: Iterable[Citation]) -> list[Citation]:
    return list({(each.document_id, each.start, each.end): each for each in citations}.values())


def composed(*groups: Iterable[Flag | None]) -> list[Flag]:
    """The flags in order, each once."""
    return list({(flag.reason, flag.detail): flag for group in groups for flag in group if flag}.values())


@lru_cache(maxsize=16)
def _keeping_all(config: Gates) -> Gates:
    """Every visit counts towards a gap, so max_citations bounds only what a result shows."""
    return config.model_copy(update={"max_citations": MAX_QUOTES})
