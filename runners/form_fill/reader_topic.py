"""What a question is about, and which statements speak of it, most telling first."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass

from gates.negation import states_absence
from gates.tokens import fold
from runners.form_fill import reader_cues as cues
from runners.form_fill.reader_statements import Statement
from runners.retrieval.terms import terms

_ASKING = (
    "patient pt client resident person please enter list specify describe select check choose apply all every "
    "following most recent recently latest last current currently present presently now today first initial "
    "value level result reading score rating rate measured recorded documented reported known many much number "
    "amount date day time type kind status situation use take get receive wear undergo experience given ever "
    "history condition problem diagnosis dose dosage drug medication serum total count visit about not no s per"
)
_UNITS = (
    "pound kilogram g gram mg mcg meq mmol µmol μmol umol mol dl l ml u unit cm m mm hg mmhg inch foot feet "
    "percent degree celsius fahrenheit c f beat breath bpm minute second hour week month year"
)
_EARLIEST = re.compile(
    r"\b(?:(?:on|at|upon)\s+(?:admission|presentation|arrival)|initial(?:ly)?|first(?!\s+name))\b"
)
_LATEST = re.compile(r"\b(?:recent|latest|last(?!\s+name)|current(?:ly)?|now|today|present)\b")
_ASIDE = re.compile(r"\([^)]*\)|\bfrom\s+\d+\s+to\s+\d+")
_ABOUT_HOUSEHOLD = re.compile(r"\b(?:liv(?:e|es|ing)|who|contact|proxy|support)\b")
ENOUGH_TERMS = 4
"""A statement with this many of a long question's terms is wholly on its topic."""


@dataclass(frozen=True, repr=False)
class Topic:
    question: str
    """Folded."""
    terms: frozenset[str]

    @classmethod
    def of(cls, question: str) -> "Topic":
        folded = fold(question)
        bare = _EARLIEST.sub(" ", _ASIDE.sub(" ", folded))
        # "Diagnosis?" has no subject but a word that elsewhere only frames one.
        tries = ((bare, f"{_ASKING} {_UNITS}"), (bare, f"patient current list {_UNITS}"), (folded, ""))
        subjects = (frozenset(terms(words)) - frozenset(terms(framing)) for words, framing in tries)
        return cls(folded, next(filter(None, subjects), frozenset()))

    @property
    def earliest(self) -> bool:
        return bool(_EARLIEST.search(self.question))

    @property
    def latest(self) -> bool:
        return bool(_LATEST.search(self.question))

    @property
    def negative(self) -> bool:
        return states_absence(self.question)

    def holds_of_patient(self, statement: Statement, start: int, end: int) -> bool:
        """Whether a mention is a fact about the patient, or else of the kind that the question asks for."""
        title, text = fold(statement.title), statement.folded
        others = cues.OTHER_PERSON.search(self.question) or _ABOUT_HOUSEHOLD.search(self.question)
        if not others and ("family" in title or cues.of_someone_else(text, start, end)):
            return False
        if cues.UNREAL.search(self.question):
            return True
        return not (title.startswith("goal") or cues.unreal(text, start, end))

    def mentions(self, statement: Statement, wanted: Set[str]) -> list[tuple[str, int, int]]:
        return [
            (term, start, end)
            for term, start, end in statement.mentions
            if term in wanted and self.holds_of_patient(statement, start, end)
        ]

    def share(self, statement: Statement) -> float:
        """How much of the topic a statement and its heading name, from 0 to 1."""
        named = {term for term, _, _ in self.mentions(statement, self.terms)}
        named |= self.terms.intersection(terms(statement.title))
        return min(1, len(named) / max(1, min(len(self.terms), ENOUGH_TERMS)))

    def in_order(self, weighed: Iterable[tuple[Statement, float]]) -> list[tuple[Statement, float]]:
        """The closest to the topic first, and of those the newest, unless the question asks for the first."""

        def rank(pair: tuple[Statement, float]) -> tuple[float, int, bool, int]:
            statement, share = pair
            then = bool(cues.PAST.search(statement.folded) or _EARLIEST.search(statement.folded))
            if self.earliest:
                return (
                    -share,
                    statement.date.toordinal(),
                    bool(cues.PAST.search(statement.folded)),
                    statement.start,
                )
            return -share, -statement.date.toordinal(), then and self.latest, statement.start

        return sorted((pair for pair in weighed if pair[1] > 0), key=rank)
