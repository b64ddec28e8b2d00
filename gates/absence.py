"""The search record, and when it proves that something is not in the chart."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import get_args

from chartfleet.contracts.audit import DateWindow, Exclusion, Listed, Plan, SearchRecord, Selection
from chartfleet.contracts.documents import Document
from chartfleet.contracts.flags import Flag, Reason
from chartfleet.contracts.questions import CaseFacts
from gates.outcome import Outcome

MAX_LISTED = 50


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
        admits = cache(self.plan.admits)
        others: dict[Exclusion, list[str]] = {why: [] for why in get_args(Exclusion)}
        for key, document in self.documents.items():
            if key in self.read:
                continue
            if key in selected:
                others["not_read"].append(key)
            elif document.date and not admits(document.date):
                others["outside_window"].append(key)
            else:
                others["not_relevant" if key in rejected else "not_considered"].append(key)
        listed = (self._listed(key, why) for why, keys in others.items() for key in sorted(keys))
        return SearchRecord(
            required=self.plan.documents or tuple(criterion.text for criterion in self.plan.criteria),
            window=self.plan.window,
            examined=tuple(self._listed(key) for key in sorted(self.read)),
            ruled_out=tuple(islice(listed, MAX_LISTED)),
            ruled_out_counts={why: len(keys) for why, keys in others.items() if keys},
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
