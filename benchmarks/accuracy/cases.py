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


def sample(cases: Iterable[Case], part: Part, patients: int) -> list[Case]:
    """The first patients of one part, in an order that depends on their ids alone."""
    hashed = sorted(((digest(case.patient_id), case) for case in cases), key=lambda pair: pair[0])
    return [case for key, case in hashed if int(key[-1], 16) % 2 == (part == "report")][:patients]
