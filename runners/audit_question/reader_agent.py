"""A verdict from a model that only turns text into text: code picks sentences, and it says yes or no."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from chartfleet.contracts.audit import AuditDraft, Basis, Claim, Critique, Verdict
from chartfleet.contracts.documents import Document
from chartfleet.contracts.evidence import Quote, Span
from gates.timing import evidence_dates
from runners.chart_question.date_intent import speaks_of_time
from runners.chart_question.overlap import MIN_SHARE, share, subject_of
from runners.chart_question.stage import Prepared
from runners.core.call import call_model
from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.prompt import Prompt
from runners.form_fill.reader_cues import OTHER_PERSON, of_someone_else
from runners.retrieval.passages import sentences

READ = Prompt("audit-question-read", shared=0)
RECHECK = Prompt("audit-question-recheck", shared=0)
READER_PROMPTS = (READ.name, RECHECK.name)
MAX_SENTENCES = 6
MAX_OCCURRENCES = 24
MIN_WORDS = 4
MIN_SHARE_TO_FAIL = 0.75
SURE = 0.7
_DENIAL = re.compile(r"\b(?:not|never|no|without|refused|declined|missed|unsigned)\b|n['’]t\b", re.I)
_INTENTION = re.compile(
    r"\b(?:will|is to|are to|to be|should|must|needs? to|due|planned|scheduled|next|pending|awaiting|if)\b",
    re.I,
)


@dataclass(frozen=True, repr=False)
class Reading:
    document: Document
    sentence: str
    yes: float
    """The model's probability that the sentence answers yes."""

    @property
    def claim(self) -> Claim:
        return Claim(document_id=self.document.id, quote=self.sentence)


def read_verdict(prepared: Prepared, ctx: RunContext, shown: Shown, *, stored: bool) -> AuditDraft:
    """It never fails a question for absence, since it reads sentences and not whole documents."""
    subject, criterion = subject_of(prepared.inquiry), prepared.plan.criteria[0]
    draft = AuditDraft(plan=prepared.plan, selection=prepared.selection, proposed="needs_review")
    if speaks_of_time(subject) and not prepared.inquiry.window:
        return draft.model_copy(update={"rationale": "The question's timing needs a declared window."})
    limit = MAX_OCCURRENCES if criterion.max_gap_days else MAX_SENTENCES
    affirmed, denied = [], []
    for overlap, span in sorted(_sentences(subject, prepared, ctx, stored), key=lambda each: -each[0])[
        :limit
    ]:
        shown.add(span)
        document = ctx.chart.documents[span.document_id]
        sentence = document.text[span.start : span.end]
        reading = Reading(document, sentence, _ask(READ, subject, document, sentence, ctx))
        # A small model also says no to what is merely beside the point, so a no needs the chart's own denial.
        if reading.yes >= SURE:
            affirmed.append(reading)
        elif reading.yes <= 1 - SURE and overlap >= MIN_SHARE_TO_FAIL and _DENIAL.search(sentence):
            denied.append(reading)

    window = criterion.window
    timely, late = affirmed, []
    if window:
        dates = [(each, evidence_dates(each.sentence, each.document)) for each in affirmed]
        timely = [each for each, days in dates if days and all(day in window for day in days)]
        late = [each for each, days in dates if days and window.end and min(days) > window.end]
    verdict: Verdict = "pass" if timely or not (late or denied) else "fail"
    basis: Basis = "late" if late and not timely else "quoted"
    if not (grounds := timely or late or denied or affirmed):
        return draft.model_copy(update={"rationale": "No sentence that was read settles the question."})
    grounds = grounds if criterion.max_gap_days else grounds[:1]
    denies = not (timely or late) and bool(denied)
    critique = None
    if ctx.config.audit.self_critique:
        agrees = ((_ask(RECHECK, subject, g.document, g.sentence, ctx) > 0.5) != denies for g in grounds)
        critique = Critique(upheld=all(agrees), reason="The sentence was read again in other words.")
    against = denied[:1] if timely else []
    return draft.model_copy(
        update={
            "proposed": verdict,
            "basis": basis,
            "citations": tuple(each.claim for each in grounds),
            "conflicting": tuple(
                Quote(document_id=each.document.id, quote=each.sentence) for each in against
            ),
            "confidence": round(min(max(each.yes, 1 - each.yes) for each in grounds), 3),
            "critique": critique,
            "rationale": "It is recorded only after the window closed." if basis == "late" else "",
        }
    )


def _sentences(
    subject: str, prepared: Prepared, ctx: RunContext, stored: bool
) -> Iterator[tuple[float, Span]]:
    """The sentences that could record what is asked, each with its share of the question's words."""
    documents = ctx.chart.documents
    whole = (
        Span(document_id=key, start=0, end=len(documents[key].text)) for key in prepared.selection.selected
    )
    for span in prepared.preloaded if stored else whole:
        document = documents[span.document_id]
        for start, end in sentences(document.text, span.start, span.end):
            sentence = document.text[start:end]
            if len(sentence.split()) < MIN_WORDS or _INTENTION.search(sentence):
                continue
            folded = sentence.lower()
            if of_someone_else(folded, len(folded), len(folded)) and not OTHER_PERSON.search(subject.lower()):
                continue
            own = share(subject, sentence)
            if own and (overlap := share(subject, f"{document.title}\n{sentence}")) > MIN_SHARE:
                yield overlap + own / 100, Span(document_id=document.id, start=start, end=end)


def _ask(prompt: Prompt, question: str, document: Document, sentence: str, ctx: RunContext) -> float:
    variables = {"title": document.title[:120], "sentence": " ".join(sentence.split()), "question": question}
    reply = call_model(replace(prompt.render(variables, ctx), choices=("yes", "no")), ctx)
    score = 1.0 if reply.score is None else reply.score
    return score if reply.message.text.strip().lower().startswith("yes") else 1 - score
