"""Fills a field without a tool loop: code searches, the model reads a sentence, and that sentence is quoted.

Confidence is the model's probability, lessened where the sentence names only part of what was asked or
another of the same day disagrees.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from chartfleet.contracts.drafts import Drafted, FieldDraft, Submission
from chartfleet.contracts.flags import Reason
from chartfleet.contracts.forms import Field, FieldType
from runners.core.context import RunContext
from runners.core.errors import RunFailed
from runners.form_fill import reader_answers as answers
from runners.form_fill import reader_quantities as quantities
from runners.form_fill.reader_answers import Answer
from runners.form_fill.reader_prompt import Reading
from runners.form_fill.reader_statements import Statement, statements_in
from runners.form_fill.reader_topic import Topic
from runners.form_fill.values import boolean
from runners.retrieval.terms import terms

PASSAGES = 48
MAX_READS = 3
MIN_SHARE = 0.3
# Options such as these say nothing of a field unless the statement also names its topic.
_GENERAL = (
    "none no not other unknown normal abnormal regular irregular mild moderate severe good fair poor low "
    "medium high left right both independent dependent partial full daily weekly never always often sometimes"
)


def read_field(field: Field, ctx: RunContext, prior: Drafted | None) -> Drafted:
    """With `prior`, only what that draft was shown is read."""
    reading = Reading(field.bare_question, ctx)
    reader = _Reader(field, Topic.of(field.bare_question), _gather(field, ctx, prior), reading)
    if field.one_box_only and not ctx.config.forms.exclusive_groups:
        draft = FieldDraft(boxes={box: _submission([reader.box(box)]) for box in field.options})
    elif field.type in (FieldType.MULTI_CHOICE, FieldType.CHECKBOX_GROUP) and not field.one_box_only:
        draft = FieldDraft(answer=_submission(reader.ticked(), many=True))
    else:
        draft = FieldDraft(answer=_submission(reader.single(), many=field.repeats))
    return Drafted(draft=draft, evidence=reading.shown.spans, fetched=prior.fetched if prior else ())


def _gather(field: Field, ctx: RunContext, prior: Drafted | None) -> list[Statement]:
    if prior is None:
        queries = [field.bare_question, *([" ".join(field.options)] if field.options else [])]
        spans = [span for query in queries for span in ctx.chart.search(query, PASSAGES)]
        return statements_in(spans, ctx.chart.documents)
    documents = {**ctx.chart.documents, **{document.id: document for document in prior.fetched}}
    if any(span.document_id not in documents for span in prior.evidence):
        raise RunFailed(Reason.STALE, "the stored evidence is no longer in the chart; re-grade in full")
    return statements_in(prior.evidence, documents)


def _submission(found: Sequence[Answer | None], *, many: bool = False) -> Submission:
    if not (given := [answer for answer in found if answer]):
        return Submission()
    values = tuple(dict.fromkeys(answer.value for answer in given))
    return Submission(
        value=values if many else "; ".join(values),
        citations=tuple(dict.fromkeys(answer.statement.quote for answer in given)),
        confidence=round(min(answer.score for answer in given), 3),
    )


@dataclass(frozen=True, repr=False)
class _Reader:
    field: Field
    topic: Topic
    statements: Sequence[Statement]
    reading: Reading

    def single(self) -> list[Answer | None]:
        field, topic, reading = self.field, self.topic, self.reading
        if field.type in (FieldType.NUMBER, FieldType.DATE):
            find = quantities.numbers if field.type is FieldType.NUMBER else quantities.dates
            return [
                self._best(
                    lambda each: (share := topic.share(each)) and share * bool(find(each, topic)),
                    lambda each: answers.quantity(each, find(each, topic), reading),
                )
            ]
        if field.type is FieldType.BOOLEAN or {True, False} <= set(map(boolean, field.options)):
            return [self._best(topic.share, lambda each: answers.boolean(each, topic, reading))]
        if field.options:
            return [
                self._best(
                    self._choice_share, lambda each: answers.choice(each, field.options, topic, reading)
                )
            ]
        return [self._best(topic.share, lambda each: answers.text(each, topic, reading))]

    def box(self, option: str) -> Answer | None:
        """Yes or no for one option, from the latest statement that names it."""

        def named(statement: Statement) -> dict[str, bool]:
            return answers.named_options(statement, [option], self.topic)

        def read(statement: Statement) -> Answer:
            affirmed = named(statement)[option]
            score = self.reading.confirm(statement, option)
            return Answer("yes", score, statement) if affirmed else Answer("no", 1 - score, statement)

        return self._best(lambda each: float(bool(named(each))), read)

    def ticked(self) -> list[Answer | None]:
        boxes = {option: self.box(option) for option in self.field.options}
        return [replace(said, value=option) for option, said in boxes.items() if said and said.value == "yes"]

    def _choice_share(self, statement: Statement) -> float:
        named = answers.named_options(statement, self.field.options, self.topic)
        telling = any(
            affirmed and set(terms(option)) - set(terms(_GENERAL)) for option, affirmed in named.items()
        )
        return 1.0 if telling else self.topic.share(statement)

    def _best(
        self, weigh: Callable[[Statement], float], read: Callable[[Statement], Answer | None]
    ) -> Answer | None:
        ranked = self.topic.in_order((each, weigh(each)) for each in self.statements)
        best: Answer | None = None
        for statement, share in [pair for pair in ranked if pair[1] >= MIN_SHARE][:MAX_READS]:
            if best is None:
                if found := read(statement):
                    best, best_share = replace(found, score=found.score * share), share
            elif share == best_share and statement.date == best.statement.date and not self.topic.earliest:
                rival = read(statement)
                if rival and rival.value.lower() != best.value.lower():
                    return replace(best, score=best.score * (1 - rival.score))
        return best
