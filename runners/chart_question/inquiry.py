"""A question as the shared stage takes it, whichever surface it came from."""

from dataclasses import dataclass

from chartfleet.contracts.questions import CaseFacts, Turn, Window


@dataclass(frozen=True, repr=False)
class Inquiry:
    question: str
    facts: CaseFacts
    window: Window | None = None
    history: tuple[Turn, ...] = ()

    @property
    def conversation(self) -> str:
        return "\n".join([*(turn.text for turn in self.history), self.question])
