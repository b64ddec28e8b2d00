"""The one form model, which every form format is read into."""

import re
from enum import StrEnum

from pydantic import Field as Attribute

from chartfleet.contracts.base import Frozen

_ONLY_ONE = re.compile(
    r"[(\[]?\b(?:please\s+)?(?:check|select|choose|mark|tick|pick|circle)\s+(?:(?:only|just|exactly)\s+)?"
    r"(?:one|1|a\s+single)\b(?!\s+or\b)[^.:;?()\[\]\n]*[.:;]?[)\]]?\.?",
    re.I,
)


class FieldType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    BOOLEAN = "boolean"
    CHOICE = "choice"
    MULTI_CHOICE = "multi_choice"
    CHECKBOX_GROUP = "checkbox_group"


class Operator(StrEnum):
    EXISTS = "exists"
    EQUAL = "="
    NOT_EQUAL = "!="
    GREATER = ">"
    LESS = "<"
    AT_LEAST = ">="
    AT_MOST = "<="


class Comparison(Frozen):
    """A test of another field's gated value. Dates are ISO strings and choices are option labels."""

    field: str
    operator: Operator = Operator.EQUAL
    value: bool | int | float | str


class Condition(Frozen):
    """Holds when any of its comparisons does."""

    any: tuple[Comparison, ...] = Attribute(min_length=1)


class Field(Frozen):
    id: str = Attribute(min_length=1, max_length=255)
    question: str = Attribute(min_length=1, repr=False)
    type: FieldType = FieldType.TEXT
    options: tuple[str, ...] = ()
    max_chars: int | None = Attribute(None, gt=0)
    derived: bool = False
    """The value is worked out from the chart, so it need not appear in a quote."""
    exclusive: bool = False
    """A checkbox group of which exactly one box may be ticked."""
    repeats: bool = False
    """A text, number or date field that takes a list of values."""
    open: bool = False
    """A choice that also takes a value outside its options."""
    when: tuple[Condition, ...] = ()
    """The field is skipped unless every condition holds."""
    unsupported: str | None = None
    """Why this field cannot be asked. It is skipped, and the rest of the form runs."""

    @property
    def one_box_only(self) -> bool:
        """Whether this is a checkbox group that is marked exclusive, or worded so."""
        return self.type is FieldType.CHECKBOX_GROUP and (
            self.exclusive or bool(_ONLY_ONE.search(self.question))
        )

    @property
    def bare_question(self) -> str:
        """The question without its "check only one"."""
        if not self.one_box_only:
            return self.question
        return " ".join(_ONLY_ONE.sub(" ", self.question).split()) or self.question


class Form(Frozen):
    id: str = Attribute("form", min_length=1, max_length=255)
    title: str | None = None
    fields: tuple[Field, ...] = Attribute(min_length=1)
