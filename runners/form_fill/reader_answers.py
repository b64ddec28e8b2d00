"""How one statement is read for each type of field. None means that it does not answer the question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gates.negation import states_absence
from gates.tokens import fold
from runners.form_fill import reader_cues as cues
from runners.form_fill.reader_prompt import Reading
from runners.form_fill.reader_quantities import Quantity
from runners.form_fill.reader_statements import Statement
from runners.form_fill.reader_topic import Topic
from runners.retrieval.terms import terms

MAX_OPTIONS_SHOWN = 8
ITEM_BREAK = "; "
SURE = 0.7
"""Past this, the statement's other numbers are not tried."""


@dataclass(frozen=True, repr=False)
class Answer:
    value: str
    score: float
    statement: Statement

    def agrees(self, other: "Answer") -> bool:
        """Whether one says no more than the other, as "penicillin" and "penicillin (hives)" do."""
        mine, theirs = set(terms(self.value)), set(terms(other.value))
        return mine <= theirs or theirs <= mine


def quantity(statement: Statement, found: Sequence[Quantity], reading: Reading) -> Answer | None:
    scored = []
    for each in found:
        scored.append(Answer(each.value, reading.confirm(statement, each.written), statement))
        if scored[-1].score > SURE:
            break
    return max(scored, key=lambda answer: answer.score, default=None)


def stance(statement: Statement, wanted: frozenset[str], topic: Topic) -> bool | None:
    """Whether a statement affirms or denies these terms of the patient. None if it does not name them."""
    places = [(start, end) for _, start, end in topic.mentions(statement, wanted)]
    if not places:
        return None
    under_denial = re.match(r"(?:denies|no|negative|stopped|discontinued)\b", statement.title)
    return not (under_denial or any(cues.denied(statement.folded, *place) for place in places))


def boolean(statement: Statement, topic: Topic, reading: Reading) -> Answer | None:
    """A no needs words that deny, and a yes their absence: the model only says how sure that is."""
    affirmed = stance(statement, topic.terms, topic)
    if affirmed is None:
        return None
    expected = "yes" if affirmed != states_absence(topic.question) else "no"
    said, score = reading.choose(statement, ("yes", "no"))
    return Answer(expected, score if said == expected else min(score, 1 - score), statement)


def named_options(statement: Statement, options: Sequence[str], topic: Topic) -> dict[str, bool]:
    """The options that a statement names in full, and whether it affirms each."""
    present = {term for term, _, _ in statement.mentions}
    stances = {
        option: stance(statement, wanted, topic)
        for option in options
        if (wanted := frozenset(terms(option))) and wanted <= present
    }
    return {option: said or states_absence(option) for option, said in stances.items() if said is not None}


def choice(statement: Statement, options: Sequence[str], topic: Topic, reading: Reading) -> Answer | None:
    named = named_options(statement, options, topic)
    denies = states_absence(statement.folded)
    possible = [option for option in options if named.get(option, denies or not states_absence(option))]
    possible = [option for option in possible if option in named] or possible
    if not possible or len(possible) > MAX_OPTIONS_SHOWN:
        return None
    said, score = reading.choose(statement, possible)
    return Answer(said, score, statement) if said else None


def text(statement: Statement, topic: Topic, reading: Reading) -> Answer | None:
    """A section or a line whose label is the topic is the answer whole. Elsewhere the model picks the words."""
    if topic.heads(statement) and (items := statement.section()):
        whole = replace(items[0], end=items[-1].end)
        listed = ITEM_BREAK.join(" ".join(item.text.split()).rstrip(".") for item in items)
        return Answer(listed, reading.confirm(whole, listed), whole)
    said = topic.labelled(statement) or reading.extract(statement)[0]
    words = " ".join(statement.text.split())
    found = re.search(rf"(?<!\w){re.escape(said.rstrip('.'))}(?!\w)", words, re.I) if said else None
    if not found or set(terms(found[0])) <= topic.terms:
        return None
    if "first name" in topic.question and re.search(
        rf"\bM(?:rs?|s)\. {re.escape(found[0])}\b(?! [A-Z])", words
    ):
        return None
    start, end = len(fold(words[: found.start()])), len(fold(words[: found.end()]))
    if not topic.holds_of_patient(statement, start, end):
        return None
    if cues.denied(statement.folded, start, end) and not states_absence(found[0]):
        return None
    return Answer(found[0], reading.confirm(statement, found[0]), statement)
