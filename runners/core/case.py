"""What the fleet hands a runner for one item, and what it hands the gates for one job."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from chartfleet.contracts.config import RunConfig
from chartfleet.contracts.documents import Document
from chartfleet.contracts.drafts import Drafted
from chartfleet.contracts.questions import CaseFacts

Spec = TypeVar("Spec")


@dataclass(frozen=True, repr=False)
class Assignment(Generic[Spec]):
    spec: Spec
    """The job's Form, QuestionSet or Chat."""
    position: int
    """Which field or question of it, from 0."""
    facts: CaseFacts
    prior: Drafted | None = None
    """Decide again from this draft's evidence, with no planning or retrieval."""


@dataclass(frozen=True, repr=False)
class Drafts(Generic[Spec]):
    """All that gating depends on."""

    spec: Spec
    drafted: Mapping[int, Drafted]
    """By position. An item that ended in an error or was cancelled is absent."""
    documents: Mapping[str, Document]
    """The job's pinned documents, and any that a tool added as evidence."""
    facts: CaseFacts
    config: RunConfig
