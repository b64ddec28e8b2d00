"""Whether an edited prompt can stand in for its snapshot."""

from string import Formatter

from chartfleet.contracts.base import parse
from chartfleet.contracts.config import Model
from chartfleet.contracts.errors import BadInput
from chartfleet.contracts.prompts import PromptRevision

MAX_TEMPLATE_CHARS = 200_000


def variables(text: str) -> set[str]:
    """The names in a template. Only a plain {name} is one: `{a.b}` would reach into the worker's objects."""
    try:
        fields = [field[1:] for field in Formatter().parse(text) if field[1] is not None]
    except ValueError:
        raise BadInput("it has an unmatched brace; write a literal one twice") from None
    for name, format_spec, conversion in fields:
        if not (name or "").isidentifier() or format_spec or conversion:
            raise BadInput(f"{{{name!s:.40}...}} is not a plain {{name}}; write a literal brace twice")
    return {str(name) for name, _, _ in fields}


def check(revision: PromptRevision, snapshot: PromptRevision) -> None:
    """Variables are compared message by message: moving one would spoil the prefix that a job shares."""
    roles, expected = ([message.role for message in each.messages] for each in (revision, snapshot))
    if roles != expected:
        raise BadInput(f"its messages are [{', '.join(roles)}] and must be [{', '.join(expected)}]")
    for place, (message, original) in enumerate(zip(revision.messages, snapshot.messages, strict=True), 1):
        if not 0 < len(message.text.strip()) <= MAX_TEMPLATE_CHARS:
            raise BadInput(f"message {place} must hold 1 to {MAX_TEMPLATE_CHARS:,} characters")
        found, needed = variables(message.text), variables(original.text)
        faults = [f"lacks {{{name}}}" for name in sorted(needed - found)]
        faults += [f"has the unknown variable {{{name}}}" for name in sorted(found - needed)]
        if faults:
            raise BadInput(f"message {place} {' and '.join(faults)}")
    parse(Model, {"name": revision.model, "temperature": revision.temperature}, "model")
