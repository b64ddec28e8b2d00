"""submit_answer: the call that ends the field agent's loop."""

import json
from contextlib import suppress
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, field_validator

from chartfleet.contracts.drafts import Submission
from chartfleet.contracts.evidence import Quote
from runners.core.agent import AnswerTool
from runners.core.tool import Arguments


def _as_text(given: object) -> object:
    """Models send 177 or true where the schema asks for a string."""
    if isinstance(given, bool):
        return "yes" if given else "no"
    if isinstance(given, int | float):
        return format(Decimal(repr(given)), "f")
    # PostgreSQL cannot store NUL.
    return given.replace("\0", " ").strip() if isinstance(given, str) else given


def _unpacked(given: object) -> object:
    """Models also send a list as a string of JSON."""
    if isinstance(given, str) and given.lstrip().startswith(('["', "[{", "[]")):
        with suppress(ValueError, RecursionError):
            return json.loads(given)
    return given


Text = Annotated[str, BeforeValidator(_as_text)]


class Cited(Arguments):
    document_id: Text = Field(description="The id of the document that holds the quote.")
    quote: Text = Field(description="One unbroken passage, copied character for character.")


class Answer(Arguments):
    # Citations come first so that the value is written after its evidence. All three are asked for.
    model_config = ConfigDict(json_schema_extra={"required": ["citations", "value", "confidence"]})

    citations: list[Cited] = Field(
        default_factory=list, description="The chart's words that prove the value. Empty for null."
    )
    value: Text | list[Text] | None = Field(description="The answer, or null if it is not in the chart.")
    confidence: float | None = Field(
        None, description="From 0 to 1: the chance that a careful reviewer would agree."
    )

    @field_validator("citations", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        """A quote without its document is still looked for in all that was shown."""
        given = _unpacked(given) or []
        listed = given if isinstance(given, list) else [given]
        cited = (each if isinstance(each, dict) else {"quote": each} for each in listed)
        return [each | {"document_id": each.get("document_id") or ""} for each in cited]

    @field_validator("value", mode="before")
    @classmethod
    def _as_given(cls, given: object) -> object:
        return _unpacked(given)

    @field_validator("confidence")
    @classmethod
    def _probability(cls, given: float | None) -> float | None:
        if given is not None and not 0 <= given <= 100:
            raise ValueError("must be from 0 to 1")
        return given / 100 if given and given > 1 else given

    @property
    def submission(self) -> Submission:
        value = tuple(filter(None, self.value)) if isinstance(self.value, list) else self.value
        return Submission(
            value=value if value and value not in ("null", "NULL") else None,
            citations=tuple(Quote(document_id=each.document_id, quote=each.quote) for each in self.citations),
            confidence=self.confidence,
        )


SUBMIT_ANSWER = AnswerTool(
    "submit_answer", "Give your answer for the field. This ends your work, so call it alone and last.", Answer
)
