"""The search record, and when it proves that something is not in the chart."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from heapq import nsmallest
from typing import get_args

from chartfleet.contracts.audit import DateWindow, Exclusion, Listed, Plan, SearchRecord, Selection
from chartfleet.contracts.documents import Document
from chartfleet.contracts.flags import Flag, Reason
from chartfleet.contracts.questions import CaseFacts
from gates.outcome import Outcome

MAX_LISTED = 50
_WORTH_A_LOOK = {why: place for place, why in enumerate(get_args(Exclusion))}


@dataclass(frozen=True, repr=False)
class Search:
    """One question's search of the chart."""

    plan: Plan
    selection: Selection
    read: set[str]
    """The documents that were read in full."""
    documents: Mapping[str, Document]
    facts: CaseFacts

    def record(self) -> SearchRecord:
        selected, rejected = set(self.selection.selected), set(self.selection.rejected)

        def why(key: str, document: Document) -> Exclusion:
            if key in selected:
                return "not_read"
            if document.date and not self.plan.admits(document.date):
                return "outside_window"
            return "not_relevant" if key in rejected else "not_considered"

        others = {key: why(key, document) for key, document in self.documents.items() if key not in self.read}
        first = nsmallest(MAX_LISTED, others, key=lambda key: (_WORTH_A_LOOK[others[key]], key))
        return SearchRecord(
            required=self.plan.documents or tuple(criterion.text for criterion in self.plan.criteria),
            window=self.plan.window,
            examined=tuple(self._listed(key) for key in sorted(self.read)),
            ruled_out=tuple(self._listed(key, others[key]) for key in first),
            ruled_out_counts=Counter(others.values()),
            unreadable=self.selection.unreadable,
        )

    def _listed(self, key: str, why: Exclusion | None = None) -> Listed:
        document = self.documents[key]
        return Listed(document_id=key, title=document.title, date=document.date, why=why)

    def check_absence(self, window: DateWindow | None) -> Outcome:
        """Whether nothing can have been missed in `window`, or with no window in the whole chart."""
        doubts = []
        if not self.facts.chart_complete:
            doubts.append("the chart was not declared complete")
        if window and (window.end is None or window.end >= self.facts.as_of):
            doubts.append(f"the window ({window}) had not closed on {self.facts.as_of}")
        unread = max(0, self.selection.chart_size - len(self.documents))
        undated = 0
        for key, document in self.documents.items():
            if window and document.date is None:
                # Coded data with no date, such as demographics, is no candidate once it is ruled out.
                undated += not (document.structured and key in self.selection.rejected)
            elif window is None or (document.date and document.date in window):
                unread += key not in self.read
        for count, what in [
            (unread, "documents in the window not read in full" if window else "documents not read in full"),
            (undated, "undated documents"),
            (self.selection.unreadable, "unreadable files or pages"),
        ]:
            if count:
                doubts.append(f"{what}: {count}")
        return Outcome(Flag(reason=Reason.ABSENCE_UNPROVEN, detail="; ".join(doubts)) if doubts else None)

    def check_read(self, window: DateWindow | None = None) -> Outcome:
        """Whether every relevant document that may lie in `window` was read."""
        unread = self.selection.overflow
        for key in set(self.selection.selected) - self.read:
            day = self.documents[key].date if key in self.documents else None
            unread += window is None or day is None or day in window
        detail = f"relevant documents not read in full: {unread}"
        return Outcome(Flag(reason=Reason.PARTLY_READ, detail=detail) if unread else None)
