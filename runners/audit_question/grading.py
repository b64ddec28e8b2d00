"""From stored drafts to verdicts, with no model. A shaky verdict goes to review and keeps its proposal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from chartfleet.contracts.audit import AuditDraft, Findings
from chartfleet.contracts.config import Gates, RunConfig
from chartfleet.contracts.documents import Document
from chartfleet.contracts.evidence import Span
from chartfleet.contracts.flags import Flag, Reason
from chartfleet.contracts.questions import CaseFacts, QuestionSet
from chartfleet.contracts.results import ItemResult, Status
from gates.absence import Search
from gates.chart_dates import ChartDates
from gates.grounding import read_in_full
from gates.verification import Backing, check_critique, doubts_of_absence, doubts_of_fail, doubts_of_pass
from runners.chart_question.checking import (
    Checked,
    check_quotes,
    composed,
    doubt_of_latest,
    doubts_of_any,
    doubts_of_plan,
    why_unasked,
)
from runners.core.case import Drafts


def grade(drafts: Drafts[QuestionSet]) -> dict[int, ItemResult]:
    results, chart = {}, ChartDates(drafts.documents)
    for position, drafted in drafts.drafted.items():
        if not isinstance(drafted.draft, AuditDraft):
            raise TypeError("an audit question's draft is an AuditDraft")
        item = drafts.spec.questions[position].id
        results[position] = _grade(item, drafted.draft, drafted.evidence, chart, drafts)
    return results


def check_draft(
    draft: AuditDraft,
    evidence: Sequence[Span],
    documents: Mapping[str, Document],
    facts: CaseFacts,
    config: Gates,
) -> Checked:
    affirms = [criterion.text for criterion in draft.plan.criteria] if draft.proposed == "pass" else ()
    return check_quotes(draft, evidence, documents, facts.as_of, config, affirms)


def _grade(
    item: str, draft: AuditDraft, evidence: Sequence[Span], chart: ChartDates, drafts: Drafts[QuestionSet]
) -> ItemResult:
    documents, gates = drafts.documents, drafts.config.gates
    search = Search(draft.plan, draft.selection, read_in_full(evidence, documents), chart, drafts.facts)
    checked = check_draft(draft, evidence, documents, drafts.facts, gates)
    unasked = why_unasked(draft.selection)
    if unasked:
        doubts = composed([unasked], doubts_of_plan(draft.plan))
    elif draft.proposed in (None, "needs_review"):
        doubts = composed(doubts_of_plan(draft.plan), [checked.conflict, Flag(reason=Reason.MODEL_UNSURE)])
    else:
        doubts = composed(
            doubts_of_plan(draft.plan),
            [checked.conflict],
            doubts_of_any(draft, checked, evidence, documents, gates),
            _doubts_of_verdict(draft, checked, search, drafts.config),
        )
    status = Status.ABSTAINED if unasked else Status.NEEDS_REVIEW if doubts else Status(str(draft.proposed))
    record = search.record()
    unfound = unasked or _is_absence(draft) or (draft.proposed == "needs_review" and not draft.citations)
    missing = () if status in (Status.PASS, Status.NOT_APPLICABLE) else draft.missing
    return ItemResult(
        id=item,
        status=status,
        value=None if doubts else draft.proposed,
        proposed=draft.proposed if doubts else None,
        confidence=draft.confidence,
        citations=checked.shown(gates),
        flags=composed(checked.dropped, doubts),
        findings=Findings(
            window=draft.plan.window,
            rationale=draft.rationale,
            missing=missing or (record.required if unfound else ()),
            criteria=tuple(backing.finding() for backing in checked.backings),
            search=record,
        ),
    )


def _is_absence(draft: AuditDraft) -> bool:
    return draft.proposed == "fail" and (draft.basis == "absent" or not draft.citations)


def _doubts_of_verdict(
    draft: AuditDraft, checked: Checked, search: Search, config: RunConfig
) -> Iterator[Flag | None]:
    gates = config.gates
    if _is_absence(draft):
        # The search record stands in for a quote.
        if gates.require_citation or gates.verification:
            yield from doubts_of_absence(_unmet(draft, checked) or checked.backings, search)
    elif checked.uncited:
        yield checked.uncited
    elif gates.verification and draft.proposed == "pass":
        yield from doubts_of_pass(checked.backings, search)
        # With no first day, one recent visit would leave no gap.
        if any(
            each.max_gap_days and not (each.window or each.missing_anchor) for each in draft.plan.criteria
        ):
            yield Flag(reason=Reason.MISSING_ANCHOR, detail="start_of_care")
    elif gates.verification and draft.proposed == "fail":
        # Where the model does not say which criterion failed, its quotes must stand up for any that may have.
        quoted = [backing for backing in checked.backings if backing.citations]
        suspects = _unmet(draft, checked) or (quoted if quoted and not checked.untagged else checked.backings)
        failed = [replace(each, citations=[*each.citations, *checked.untagged]) for each in suspects]
        yield from doubts_of_fail(draft, failed, checked.backings, search)
        yield from map(_doubt_of_open_window, failed)
    if gates.verification:
        yield doubt_of_latest(checked, search)
    if gates.verification and config.audit.self_critique:
        yield check_critique(draft.critique).flag


def _doubt_of_open_window(backing: Backing) -> Flag | None:
    """What was "not done today" may yet be done in time."""
    window = backing.criterion.window
    if window and window.end and window.end > backing.as_of and not backing.criterion.max_gap_days:
        return backing.flag(
            Reason.TIMING_NOT_SHOWN, f"the window ({window}) is still open on {backing.as_of}"
        )
    return None


def _unmet(draft: AuditDraft, checked: Checked) -> list[Backing]:
    return [backing for number, backing in enumerate(checked.backings, 1) if number == draft.unmet]
