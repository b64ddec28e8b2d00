"""From a stored chat draft to the reply. No reviewer is coming, so a doubt either withholds it or is said."""

from collections.abc import Iterator, Sequence

from chartfleet.contracts.audit import ChatDraft
from chartfleet.contracts.evidence import Span
from chartfleet.contracts.flags import Flag, Reason
from chartfleet.contracts.questions import Chat
from chartfleet.contracts.results import ItemResult, Status
from chartfleet.contracts.wording import for_chat
from gates.absence import Search
from gates.chart_dates import ChartDates
from gates.figures import check_figures
from gates.grounding import read_in_full
from gates.signatures import check_signature_known
from gates.verification import check_critique, doubt_of_timing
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

ITEM_ID = "chat"


def grade(drafts: Drafts[Chat]) -> dict[int, ItemResult]:
    results = {}
    for position, drafted in drafts.drafted.items():
        if not isinstance(drafted.draft, ChatDraft):
            raise TypeError("a chat turn's draft is a ChatDraft")
        results[position] = _grade(drafted.draft, drafted.evidence, drafts)
    return results


def _grade(draft: ChatDraft, evidence: Sequence[Span], drafts: Drafts[Chat]) -> ItemResult:
    gates = drafts.config.gates
    checked = check_quotes(draft, evidence, drafts.documents, drafts.facts.as_of, gates)
    if fatal := composed(_grounds_to_withhold(draft, checked, evidence, drafts)):
        flags = composed(checked.dropped, fatal)
        opening = [] if draft.proposed is None else ["I cannot give you a reliable answer."]
        message = " ".join([*opening, *for_chat(flags)])
    else:
        flags = composed(checked.dropped, _hedges(draft, checked, evidence, drafts))
        message = "\n\n".join(filter(None, [draft.proposed, " ".join(for_chat(flags))]))
    return ItemResult(
        id=ITEM_ID,
        status=Status.NO_ANSWER if fatal else Status.ANSWERED,
        value=None if fatal else draft.proposed,
        proposed=draft.proposed if fatal else None,
        confidence=draft.confidence,
        citations=checked.shown(gates),
        flags=flags,
        message=message,
    )


def _grounds_to_withhold(
    draft: ChatDraft, checked: Checked, evidence: Sequence[Span], drafts: Drafts[Chat]
) -> list[Flag | None]:
    config = drafts.config
    if unasked := why_unasked(draft.selection):
        return [unasked]
    if draft.proposed is None:
        return [checked.conflict or Flag(reason=Reason.NOT_IN_CHART if evidence else Reason.CHART_NOT_READ)]
    doubts = [checked.uncited, *doubts_of_any(draft, checked, evidence, drafts.documents, config.gates)]
    if any(doubts):
        return doubts
    if config.gates.value_support:
        facts, citations = drafts.facts, checked.supporting + checked.conflicting
        edges = (
            day for each in draft.plan.criteria if each.window for day in (each.window.start, each.window.end)
        )
        dates = [facts.as_of, *facts.dates.values(), *filter(None, edges)]
        doubts.append(check_figures(draft.proposed, citations, drafts.documents, dates).flag)
    if config.gates.verification and config.audit.self_critique:
        doubts.append(check_critique(draft.critique).flag)
    return doubts


def _hedges(
    draft: ChatDraft, checked: Checked, evidence: Sequence[Span], drafts: Drafts[Chat]
) -> Iterator[Flag | None]:
    documents = drafts.documents
    yield from doubts_of_plan(draft.plan)
    yield checked.conflict
    if not drafts.config.gates.verification:
        return
    for backing in checked.backings:
        if backing.citations:
            yield doubt_of_timing(backing, checked.backings)
            yield (
                check_signature_known(backing.citations, documents).flag if backing.criterion.signed else None
            )
        elif not checked.untagged:
            yield backing.flag(Reason.CRITERION_UNBACKED)
    read = read_in_full(evidence, documents)
    search = Search(draft.plan, draft.selection, read, ChartDates(documents), drafts.facts)
    yield (
        search.check_read().flag if draft.plan.needs == "every_instance" else doubt_of_latest(checked, search)
    )
