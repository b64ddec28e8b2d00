"""A labelled case, and the split by patient that keeps tuning apart from reporting."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from chartfleet.contracts.base import digest
from chartfleet.contracts.documents import Document
from chartfleet.contracts.forms import Form
from chartfleet.contracts.results import Value
from chartfleet.evaluation.matching import Label

Part = Literal["tune", "report"]

SPENT = {"medcalc": 150, "aci": 40}
"""The report half's first patients. Their mistakes have been studied, so they now belong to the tune part."""


@dataclass(frozen=True)
class Case:
    patient_id: str
    documents: tuple[Document, ...]
    form: Form
    truth: Mapping[str, Value]
    """By field id. None means that the chart does not say, so that any answer is wrong."""
    phrases: frozenset[str] = frozenset()
    """Text fields whose answer need only contain the truth."""

    def labels(self) -> list[Label]:
        return [
            Label(
                item=item,
                expected=value,
                case=self.patient_id,
                match="contains" if item in self.phrases else "exact",
            )
            for item, value in self.truth.items()
        ]


def sample(cases: Iterable[Case], part: Part, patients: int, spent: int) -> list[Case]:
    """The first patients of one part, in an order that depends on their ids alone."""
    halves: tuple[list[Case], list[Case]] = ([], [])
    for case in sorted(cases, key=lambda case: digest(case.patient_id)):
        halves[int(digest(case.patient_id)[-1], 16) % 2].append(case)
    tune, report = halves
    return (report[spent:] if part == "report" else tune + report[:spent])[:patients]
