"""The one form model, which every form format is read into."""

import re
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter
from typing import Self

from pydantic import Field as Attribute
from pydantic import model_validator

from chartfleet.contracts.base import Frozen
from chartfleet.contracts.errors import BadInput
from chartfleet.contracts.questions import MAX_QUESTION_CHARS

MAX_FIELDS = 5_000
MAX_OPTIONS = 1_000
MAX_OPTION_CHARS = 1_000
MAX_COMPARISONS = 200

_VERB = r"(?:please\s+)?(?:check|select|choose|mark|tick|pick|circle)\s+"
_BOX = r"(?:\s+best)?(?:\s+(?:box|option|answer|response|item|choice))?"
_THESE = (
    r"of\s+(?:(?:these|the\s+following)(?:\s+(?:boxes|options|choices))?|the\s+(?:boxes|options|choices))"
)
_AMONG = rf"(?:\s+(?:only|below|{_THESE}|(?:that|which)\s+[^.:;?()\[\]\n]*))*"
# The phrase must end its clause: "check one foot" and "check one box for each symptom" are other things.
_ONLY_ONE = re.compile(
    rf"[(\[]?\b(?:{_VERB}(?:(?:only|just|exactly|the|no\s+more\s+than)\s+)*(?:one|1|a\s+single){_BOX}{_AMONG}"
    rf"|(?<=[(\[])(?:only\s+one|one\s+only)|only\s+one{_BOX}\s+(?:may|can)\s+be\s+(?:selected|checked|chosen|marked))"
    r"\s*(?:[.:;!]?[)\]]\.?|[.:;!,]|$)",
    re.I | re.M,
)


class FieldType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    BOOLEAN = "boolean"
    CHOICE = "choice"
    MULTI_CHOICE = "multi_choice"
    CHECKBOX_GROUP = "checkbox_group"

    @property
    def has_options(self) -> bool:
        return self in (FieldType.CHOICE, FieldType.MULTI_CHOICE, FieldType.CHECKBOX_GROUP)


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
    question: str = Attribute(min_length=1, max_length=MAX_QUESTION_CHARS, repr=False)
    type: FieldType = FieldType.TEXT
    options: tuple[str, ...] = Attribute((), max_length=MAX_OPTIONS)
    codes: tuple[str, ...] = Attribute((), repr=False)
    """Each option's FHIR coding as `system|code`, or nothing for an option without one."""
    max_chars: int | None = Attribute(None, gt=0)
    derived: bool = False
    """The value is worked out from the chart, so it need not appear in a quote."""
    exclusive: bool = False
    """A checkbox group of which exactly one box may be ticked."""
    repeats: bool = False
    """A text, number or date field that takes a list of values."""
    first_only: bool = False
    """It belongs to a group that repeats, of which only one repetition is filled."""
    open: bool = False
    """A choice that also takes a value outside its options."""
    when: tuple[Condition, ...] = ()
    """The field is skipped unless every condition holds."""
    unsupported: str | None = None
    """Why this field cannot be asked. It is skipped, and the rest of the form runs."""

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if self.type.has_options and not self.options and not self.unsupported:
            raise BadInput(f"a {self.type} field needs options", field="options")
        if self.options and not self.type.has_options:
            raise BadInput(f"a {self.type} field takes no options: make it a choice", field="options")
        if self.codes and len(self.codes) != len(self.options):
            raise BadInput("there must be one code for each option", field="codes")
        if self.repeats and self.type not in (FieldType.TEXT, FieldType.NUMBER, FieldType.DATE):
            raise BadInput("only a text, number or date field repeats", field="repeats")
        if self.exclusive and self.type not in (FieldType.CHECKBOX_GROUP, FieldType.CHOICE):
            raise BadInput("only a checkbox_group can be exclusive", field="exclusive")
        if sum(len(condition.any) for condition in self.when) > MAX_COMPARISONS:
            raise BadInput(f"more than the limit of {MAX_COMPARISONS} comparisons", field="when")
        seen = set()
        for option in self.options:
            key = option_key(option)
            if not key or len(option) > MAX_OPTION_CHARS:
                raise BadInput(f"an option takes 1 to {MAX_OPTION_CHARS:,} characters", field="options")
            if key in seen:
                raise BadInput(f"the option {option!r} is listed twice", field="options")
            seen.add(key)
        return self

    @property
    def depends_on(self) -> tuple[str, ...]:
        """The ids of the fields that its conditions test."""
        return tuple(dict.fromkeys(test.field for condition in self.when for test in condition.any))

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
    fields: tuple[Field, ...] = Attribute(min_length=1, max_length=MAX_FIELDS)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        positions: dict[str, int] = {}
        for position, field in enumerate(self.fields):
            if (first := positions.setdefault(field.id, position)) != position:
                fault = f"the id {field.id!r} is a duplicate: field {first + 1} has it too"
                raise BadInput(fault, field=f"fields.{position}.id")
        needs = {field.id: field.depends_on for field in self.fields if field.when}
        for field_id, others in needs.items():
            if unknown := [other for other in others if other not in positions]:
                fault = f"the condition names an unknown field, {unknown[0]!r}"
                raise BadInput(fault, field=f"fields.{positions[field_id]}.when")
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as error:
            cycle = error.args[1]
            fault = f"conditions form a cycle: {' -> '.join(cycle[:10])}"
            raise BadInput(fault, field=f"fields.{positions[cycle[0]]}.when") from None
        return self


def option_key(label: str) -> str:
    """Labels that differ only in case or spacing are one option, since no answer could tell them apart."""
    return " ".join(label.split()).casefold()
