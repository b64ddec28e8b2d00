"""Conditional fields: each is kept or skipped by the gated answers of the fields that control it."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from chartfleet.contracts.flags import Flag, Reason
from chartfleet.contracts.forms import Comparison, Field, Form, Operator
from chartfleet.contracts.results import ItemResult, Scalar, Status

_ORDERINGS: dict[Operator, Callable[[Any, Any], bool]] = {
    Operator.GREATER: operator.gt,
    Operator.LESS: operator.lt,
    Operator.AT_LEAST: operator.ge,
    Operator.AT_MOST: operator.le,
}

Known = dict[str, list[Scalar] | str]
"""A field's values, or the word for why they are unknown."""


def unmet_conditions(form: Form, gated: Mapping[str, ItemResult]) -> dict[str, Flag]:
    """Why each field that must be skipped is, by id. A field in error is absent from `gated`."""
    known: Known = {}
    unmet: dict[str, Flag] = {}
    for field in _in_dependency_order(form):
        result = gated.get(field.id)
        verdicts = [(_any_holds(condition.any, known), condition.any) for condition in field.when]
        failed = next((tests for held, tests in verdicts if held is False), None)
        undecided = next((tests for held, tests in verdicts if held is None), None)
        if tests := failed or undecided:
            detail = " or ".join(_describe(test, known) for test in tests)
            unmet[field.id] = Flag(reason=Reason.CONDITION_NOT_MET, detail=detail)
            known[field.id] = [] if failed else "undecided"
        elif result is None:
            known[field.id] = "in error"
        elif result.value is None:
            # Silence in the chart is an honest "no answer"; a draft that a gate held back is not.
            known[field.id] = "unanswered" if result.status is Status.NO_ANSWER else "not asked"
            if result.status is Status.NO_ANSWER and (result.proposed is not None or result.flags):
                known[field.id] = "held back"
        else:
            known[field.id] = result.value if isinstance(result.value, list) else [result.value]
    return unmet


def _in_dependency_order(form: Form) -> list[Field]:
    """Controlling fields first. Those in a cycle come last, where each finds its control undecided."""
    ids = {field.id for field in form.fields}
    waiting = {
        field.id: {test.field for condition in field.when for test in condition.any} & ids
        for field in form.fields
    }
    dependants: dict[str, list[Field]] = {}
    for field in form.fields:
        for control in waiting[field.id]:
            dependants.setdefault(control, []).append(field)
    ordered = [field for field in form.fields if not waiting[field.id]]
    for field in ordered:
        for dependant in dependants.pop(field.id, ()):
            waiting[dependant.id].discard(field.id)
            if not waiting[dependant.id]:
                ordered.append(dependant)
    return ordered + [field for field in form.fields if waiting[field.id]]


def _any_holds(tests: tuple[Comparison, ...], known: Known) -> bool | None:
    verdicts = {_holds(test, known.get(test.field, "undecided")) for test in tests}
    return True if True in verdicts else None if None in verdicts else False


def _holds(test: Comparison, values: list[Scalar] | str) -> bool | None:
    """None where it cannot be told."""
    if test.operator is Operator.EXISTS and (values == "unanswered" or isinstance(values, list)):
        return (values not in ("unanswered", [])) == bool(test.value)
    if isinstance(values, str):
        return None
    pairs = [_comparable(value, test.value) for value in values]
    if test.operator is Operator.EQUAL:
        return any(value == wanted for value, wanted in pairs)
    if test.operator is Operator.NOT_EQUAL:
        return bool(pairs) and all(value != wanted for value, wanted in pairs)
    return any(
        type(value) is type(wanted) and _ORDERINGS[test.operator](value, wanted) for value, wanted in pairs
    )


def _comparable(value: Scalar, wanted: Scalar) -> tuple[float | str, float | str]:
    """Numbers as numbers, even where one is an option's label; anything else as words."""
    words = [("yes" if side else "no") if isinstance(side, bool) else str(side) for side in (value, wanted)]
    if not (isinstance(value, str) and isinstance(wanted, str)):
        try:
            return float(words[0]), float(words[1])
        except ValueError:
            if not any(isinstance(side, bool) for side in (value, wanted)):
                return words[0], float("nan")
    return words[0].strip().casefold(), words[1].strip().casefold()


def _describe(test: Comparison, known: Known) -> str:
    values = known.get(test.field, "undecided")
    state = values if isinstance(values, str) else ", ".join(map(str, values)) or "skipped"
    return f"{test.field} {test.operator} {test.value} ({test.field}: {state})"
