"""The verification gate: the critique upheld the verdict, and each criterion is backed and in time."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from chartfleet.contracts.audit import AuditDraft, Criterion, CriterionFinding, Critique, DateWindow
from chartfleet.contracts.documents import Document
from chartfleet.contracts.evidence import Citation
from chartfleet.contracts.flags import Flag, Reason
from gates.absence import Search
from gates.outcome import Outcome
from gates.signatures import check_signature_known, check_signed
from gates.timing import evidence_dates, gaps, longest

DAY = dt.timedelta(days=1)


@dataclass(frozen=True, repr=False)
class Backing:
    """A criterion with the checked quotes that were offered for it."""

    criterion: Criterion
    citations: Sequence[Citation]
    documents: Mapping[str, Document]
    as_of: dt.date

    @cached_property
    def dated(self) -> list[set[dt.date]]:
        """Each quote's dates. Quotes of one document are one event, and a signature dates them all."""
        quotes: dict[str, list[str]] = {}
        for citation in self.citations:
            quotes.setdefault(citation.document_id, []).append(citation.quote)
        return [
            evidence_dates(
                "\n".join(texts), self.documents[key], self.criterion.text, signed=self.criterion.signed
            )
            for key, texts in quotes.items()
        ]

    @cached_property
    def dates(self) -> list[dt.date]:
        return sorted(set().union(*self.dated))

    @cached_property
    def gaps(self) -> list[tuple[dt.date, dt.date]]:
        # Evidence with two dates may be of either day, so it closes no gap.
        events = [min(dates) for dates in self.dated if len(dates) == 1]
        return gaps(events, self.criterion.window, self.as_of)

    def finding(self) -> CriterionFinding:
        recurs = self.criterion.max_gap_days is not None and self.gaps
        return CriterionFinding(
            **dict(self.criterion),
            dates=tuple(self.dates),
            quotes=len(self.citations),
            longest_gap_days=longest(self.gaps) if recurs else None,
        )

    def flag(self, reason: Reason, facts: str = "") -> Flag:
        return Flag(reason=reason, detail=f"{self.criterion.text}: {facts}" if facts else self.criterion.text)

    def outside(self) -> Flag:
        window = self.criterion.window or DateWindow()
        days = ", ".join(str(day) for day in self.dates if day not in window)
        return self.flag(Reason.OUTSIDE_WINDOW, f"{days} is outside {window}")


def check_critique(critique: Critique | None) -> Outcome:
    if critique and critique.upheld:
        return Outcome()
    detail = critique.reason if critique else "no critique was made"
    return Outcome(Flag(reason=Reason.CRITIQUE_REJECTED, detail=detail))


def doubts_of_pass(backings: Sequence[Backing], search: Search) -> Iterator[Flag | None]:
    for backing in backings:
        criterion = backing.criterion
        if not backing.citations:
            yield backing.flag(Reason.CRITERION_UNBACKED)
            continue
        if criterion.signed:
            yield check_signed(backing.citations, backing.documents).flag
        yield doubt_of_timing(backing, backings)
    # Quotes that leave no gap prove a recurrence, whatever else went unread.
    if search.plan.needs == "every_instance" and not all(each.criterion.max_gap_days for each in backings):
        yield search.check_read(search.plan.window).flag


def doubt_of_timing(backing: Backing, backings: Sequence[Backing]) -> Flag | None:
    """Why a criterion's quotes do not show that it was met in time."""
    criterion = backing.criterion
    if criterion.max_gap_days is not None:
        if not any(len(dates) == 1 for dates in backing.dated):
            return backing.flag(Reason.UNDATED_EVIDENCE)
        if criterion.window and not any(day in criterion.window for day in backing.dates):
            return backing.outside()
        if (days := longest(backing.gaps)) > criterion.max_gap_days:
            facts = f"the longest gap is {days} days, and {criterion.max_gap_days} are allowed"
            return backing.flag(Reason.TIMING_NOT_SHOWN, facts)
    elif criterion.window:
        # Every quote must be in time, or a timely but idle one would carry a late one through.
        if not all(backing.dated):
            return backing.flag(Reason.UNDATED_EVIDENCE)
        if any(day not in criterion.window for day in backing.dates):
            return backing.outside()
    if criterion.before is not None and (later := backings[criterion.before - 1]).citations:
        if not all(backing.dated + later.dated):
            return backing.flag(Reason.UNDATED_EVIDENCE)
        # Dates have no hours, so two events of one day are in no known order.
        if backing.dates[-1] >= later.dates[0]:
            return backing.flag(
                Reason.TIMING_NOT_SHOWN, f"{backing.dates[-1]} is not before {later.dates[0]}"
            )
    return None


def doubts_of_absence(backings: Sequence[Backing], search: Search) -> Iterator[Flag | None]:
    """For a fail that says that the record for these criteria does not exist."""
    for backing in backings:
        criterion = backing.criterion
        if criterion.max_gap_days is not None:
            yield _doubt_of_gap(backing, criterion.max_gap_days, search)
        else:
            yield search.check_absence(criterion.window).flag
        if criterion.signed:
            read = (search.documents[key] for key in sorted(search.read))
            if unknown := [document.title for document in read if document.signatures is None]:
                yield Flag(reason=Reason.SIGNATURE_UNKNOWN, detail=", ".join(unknown[:5]))


def doubts_of_fail(
    draft: AuditDraft, failed: Sequence[Backing], backings: Sequence[Backing], search: Search
) -> Iterator[Flag | None]:
    """For a fail that rests on quotes."""
    for backing in failed:
        criterion = backing.criterion
        if not backing.citations:
            yield backing.flag(Reason.CRITERION_UNBACKED)
            continue
        if criterion.signed:
            yield check_signature_known(backing.citations, backing.documents).flag
        if criterion.max_gap_days is not None:
            yield _doubt_of_gap(backing, criterion.max_gap_days, search)
            continue
        if criterion.window:
            yield _doubt_of_lateness(backing, criterion.window, draft.basis == "late", search)
        if criterion.before is not None and not criterion.window:
            yield _doubt_of_disorder(backing, backings[criterion.before - 1])


def _doubt_of_lateness(
    backing: Backing, window: DateWindow, called_late: bool, search: Search
) -> Flag | None:
    if not all(backing.dated):
        return backing.flag(Reason.UNDATED_EVIDENCE)
    if any(window.end and max(dates) > window.end for dates in backing.dated):
        # A note written after the window may record an event inside it; a late signature is late regardless.
        timely = [day for day in backing.dates if day in window and day not in search.facts.dates.values()]
        if timely and not backing.criterion.signed:
            return backing.flag(Reason.TIMING_NOT_SHOWN, f"{timely[0]} is inside {window}")
        return search.check_read(window).flag
    if all(day not in window for day in backing.dates):
        # An event from before the window does not show that there was none inside it.
        return search.check_absence(window).flag and backing.outside()
    if called_late:
        return backing.flag(Reason.TIMING_NOT_SHOWN, f"{backing.dates[-1]} is inside {window}")
    return None


def _doubt_of_disorder(backing: Backing, later: Backing) -> Flag | None:
    if not later.citations:
        return later.flag(Reason.CRITERION_UNBACKED)
    if not all(backing.dated + later.dated):
        return backing.flag(Reason.UNDATED_EVIDENCE)
    # A signing is the last of its document's dates.
    day = backing.dates[-1 if backing.criterion.signed else 0]
    if day <= later.dates[-1]:
        return backing.flag(Reason.TIMING_NOT_SHOWN, f"{day} is not after {later.dates[-1]}")
    return None


def _doubt_of_gap(backing: Backing, allowed: int, search: Search) -> Flag | None:
    """A gap is an absence: two visits far apart do not show that there was none between them."""
    doubts = [
        search.check_absence(DateWindow(start=start + DAY, end=end - DAY)).flag
        for start, end in backing.gaps
        if (end - start).days > allowed and not any(start < day < end for day in backing.dates)
    ]
    if not doubts:
        return backing.flag(Reason.TIMING_NOT_SHOWN, f"no gap of more than {allowed} days was shown")
    return doubts[0] if all(doubts) else None
