"""One value as the `value[x]` that its Questionnaire item, or else its field, calls for."""

import datetime as dt
import re
from contextlib import suppress
from typing import Any

from chartfleet.contracts.forms import Field, FieldType
from chartfleet.contracts.results import Scalar
from chartfleet.formats.exports.values import in_words
from chartfleet.formats.forms.fhir import Item

_QUANTITY = re.compile(r"(-?\d+(?:\.\d+)?)\s*([^\d\s,.][^\d]*)?")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p")


def typed_value(value: Scalar, field: Field | None, source: Item | None) -> dict[str, Any]:
    """A value that does not fit the item's type keeps its own: it is never rounded or dropped."""
    kind = source.type if source else None
    if isinstance(value, bool):
        return {"valueBoolean": value}
    if field and in_words(value) in field.options:
        return _option(in_words(value), field, source)
    if not isinstance(value, str):
        if source and kind == "quantity" and (unit := source.unit):
            coded = {"system": unit.system, "code": unit.code} if unit.system else {}
            return {"valueQuantity": {"value": value, "unit": unit.display or unit.code, **coded}}
        whole = kind == "integer" and value == int(value) and abs(value) < 2**31
        return {"valueInteger": int(value)} if whole else {"valueDecimal": value}
    if field and field.type is FieldType.DATE and re.fullmatch(r"\d{4}(-\d\d){0,2}", value):
        return {"valueDateTime" if kind == "dateTime" else "valueDate": value}
    if kind == "time":
        for clock in _CLOCKS:
            with suppress(ValueError):
                return {
                    "valueTime": dt.datetime.strptime(re.sub(r"[ .]", "", value), clock).time().isoformat()
                }
    if kind == "quantity" and (parts := _QUANTITY.fullmatch(value)):
        return {"valueQuantity": {"value": float(parts[1]), "unit": parts[2]}}
    return {"valueUri" if kind == "url" and len(value.split()) == 1 else "valueString": value}


def _option(label: str, field: Field, source: Item | None) -> dict[str, Any]:
    token = field.codes[field.options.index(label)] if field.codes else ""
    if token:
        system, _, code = token.partition("|")
        display = label.removesuffix(f" [{token}]")
        return {"valueCoding": {"system": system, "code": code, "display": display}}
    for option in source.answer_option if source else ():
        kind, value = option.one_of("value")
        if option.value_coding and option.value_coding.display == label:
            return {"valueCoding": {"display": label}}
        if str(value).strip() == label:
            with suppress(ValueError):
                return {f"value{kind}": int(label) if kind == "Integer" else label}
    return {"valueString": label}
