"""Whether a change to a chart could bear on an answer. It leans towards yes: a needless re-grade is cheap."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from chartfleet.contracts.flags import Reason
from chartfleet.contracts.forms import Field
from chartfleet.contracts.questions import Question
from chartfleet.contracts.results import ItemResult, Status

STEM_LETTERS = 5

_WORD = re.compile(r"[^\W\d_]{2,}")
_COMMON = """
    a about after all also an and any are as at be been before being both but by can could did do does during each
    for from had has have he her his how if in into is it its last least main many may more most much must no none
    not of on one only or other out per she should so some such than that the their then there these they this
    those to up was were what when where whether which while who whom whose why will with within would yes
    chart check client current currently date day days document documented documentation documents latest list
    listed note noted notes patient patients please pt recent recently record recorded records select today use
    used uses using
"""
_SAYS_NOTHING = frozenset(_COMMON.split())


@dataclass(frozen=True, repr=False)
class Arrival:
    title: str
    stems: frozenset[str]
    """Of a new document, or of the lines that a new version adds."""
    is_version: bool


@dataclass(frozen=True, repr=False)
class ChartChange:
    gone: Mapping[str, str]
    """The title of each document that was replaced or removed, under the ids of all its versions."""
    arrivals: tuple[Arrival, ...]

    def cause(self, asked: Field | Question, result: ItemResult, shown: Collection[str]) -> str | None:
        """Why the answer may no longer hold, if it may not."""
        if result.status in (Status.ERROR, Status.CANCELLED) or getattr(asked, "unsupported", None):
            return None
        for document_id in shown:
            if document_id in self.gone:
                return f"{self.gone[document_id]} was replaced or removed"
        subject = stems(_wording(asked, result))
        # The chart's own words for the subject, which the question may not share: "Wt" for weight.
        quoted = [stems([citation.quote]) for citation in result.citations]
        for new in self.arrivals:
            if (
                (_found_nothing(result) and not new.is_version)
                or not subject
                or subject & new.stems
                or any(quote and 2 * len(quote & new.stems) >= len(quote) for quote in quoted)
            ):
                return f"{new.title} was {'amended' if new.is_version else 'added'}"
        return None


def arrival(title: str, text: str, replaces: str | None) -> Arrival:
    lines = set(text.splitlines()) - set((replaces or "").splitlines())
    return Arrival(title, stems([title, *lines]), replaces is not None)


def stems(texts: Iterable[str]) -> frozenset[str]:
    words = {word for text in texts for word in _WORD.findall(text.casefold())} - _SAYS_NOTHING
    return frozenset(re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)[:STEM_LETTERS] for word in words)


def _wording(asked: Field | Question, result: ItemResult) -> list[str]:
    words = [asked.question, *(asked.options if isinstance(asked, Field) else ())]
    if findings := result.findings:
        words += [criterion.text for criterion in findings.criteria]
        words += findings.search.required if findings.search else ()
    return words


def _found_nothing(result: ItemResult) -> bool:
    if result.status is Status.SKIPPED:
        return result.proposed is None
    return (
        result.status in (Status.NO_ANSWER, Status.ABSTAINED)
        or bool(result.findings and result.findings.missing)
        or (result.status in (Status.FAIL, Status.NEEDS_REVIEW) and not result.citations)
        or any(flag.reason is Reason.ABSENCE_UNPROVEN for flag in result.flags)
    )
