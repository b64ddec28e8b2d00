"""A resource as a few lines that can be quoted.

Elements are rendered by their shape rather than from a list, so that nothing a vendor fills in is lost.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from chartfleet.formats.charts.fhir.index import Index, Json, Resource, every, first, many, narrative
from chartfleet.formats.charts.markup import markup_text, parse_html

_PLUMBING = frozenset(
    """
    resourceType id meta implicitRules language contained identifier masterIdentifier groupIdentifier
    subject patient instantiatesCanonical instantiatesUri linkId definition sequence system data photo link
    presentedForm udiCarrier distinctIdentifier questionnaire
    """.split()  # noqa: SIM905
)
_SUBJECTS = (
    "code",
    "medicationCodeableConcept",
    "medicationReference",
    "medication",
    "vaccineCode",
    "codeCodeableConcept",
    "codeReference",
    "title",
    "type",
    "description",
)
_CODING = frozenset({"system", "version", "code", "display", "userSelected"})
_STATES = ("verificationStatus", "clinicalStatus", "status", "lifecycleStatus")
_STANDING = ("active", "confirmed", "completed", "final")
_LISTED = (
    "AllergyIntolerance",
    "Condition",
    "Immunization",
    "MedicationAdministration",
    "MedicationRequest",
    "MedicationStatement",
    "Procedure",
    "ServiceRequest",
)
_SYSTEMS = {"icd-10": "ICD-10", "icd-9": "ICD-9", "snomed": "SNOMED", "loinc": "LOINC", "rxnorm": "RxNorm"}
_SYSTEMS |= {"cpt": "CPT", "cvx": "CVX", "hcpcs": "HCPCS"}
_TYPE_SUFFIX = re.compile(
    r"(?<=[a-z])(?:CodeableConcept|Coding|DateTime|Quantity|Reference|String|Boolean|Integer|Decimal|Period)$"
)


@lru_cache(maxsize=2048)
def words(name: str) -> str:
    """`dosageInstruction` as `dosage instruction`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", " ", _TYPE_SUFFIX.sub("", name)).lower()


def concept(value: Any) -> str:
    if not isinstance(value, dict):
        return "" if value is None else str(value)
    return str(first(value, "text", "coding.display", "display", "coding.code", "code") or "")


def human_name(name: Any) -> str:
    parts = [*every(name, "given"), *every(name, "family")]
    return " ".join(map(str, parts)) or str(first(name, "text") or "")


class Renderer:
    def __init__(self, resource: Resource, index: Index, depth: int = 0) -> None:
        self._resource = resource
        self._data = resource.data
        self._index = index
        self._depth = depth
        self._subject = next((key for key in _SUBJECTS if key in self._data), "")
        self._result = next((key for key in self._data if re.match("value[A-Z]", key)), "")

    def name(self) -> str:
        """What the resource is about, in a few words."""
        data = self._data
        if self._resource.type == "PractitionerRole":
            return self.value(data.get("practitioner")) or self.value(data.get("code"))
        if self._resource.type == "FamilyMemberHistory":
            return self.value(data.get("relationship"))
        if self._resource.type == "QuestionnaireResponse":
            return str(data.get("questionnaire") or "").rpartition("/")[2]
        named = self.value(first(data, "name", "deviceName.name") or data.get(self._subject))
        return markup_text(parse_html(named)) if re.match(r"<(?:span|div|p)\b", named) else named

    def text(self) -> str:
        data = self._data
        states = self._states()
        # The state comes before the name, so that no quote of "Asthma" loses its "refuted".
        heading = words(self._resource.type).capitalize() + (f" ({', '.join(states)})" if states else "")
        lines = [": ".join(filter(None, [heading, self.name(), self.value(data.get(self._result))]))]
        told = {*_STATES, self._result, "text", "item", "modifierExtension"}
        if "name" not in data and self._resource.type != "FamilyMemberHistory":
            told.add(self._subject)
        for key, value in data.items():
            if key in ("component", "extension"):
                lines += (self.value(each) for each in many(value))
            elif key not in told and key not in _PLUMBING and not key.startswith("_"):
                lines += self._lines(key, value)
        lines += self._answers(data)
        if self._resource.type == "Patient":
            lines += map(self._identifier, every(data, "identifier"))
        lines.append(self._codes())
        # A generated narrative only repeats the elements, unless there are next to none, or only a bare code.
        unnamed = self.name() == first(data.get(self._subject), "coding.code")
        if first(data, "text.status") == "additional" or unnamed or (len(lines) < 4 and not self.name()):
            lines.append(narrative(data))
        return "\n".join(filter(None, lines))

    def value(self, value: Any) -> str:
        if isinstance(value, dict) and (modifiers := self.value(value.get("modifierExtension"))):
            # It can negate its element, as in a family history of "Diabetes, result: negative".
            return f"({modifiers}) {self._element({**value, 'modifierExtension': None})}"
        if isinstance(value, dict):
            return self._element(value)
        if isinstance(value, list):
            return "; ".join(dict.fromkeys(filter(None, map(self.value, value))))
        if isinstance(value, bool):
            return "yes" if value else "no"
        text = "" if value is None else str(value).strip()
        return re.sub(r"^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)\S*$", r"\1 \2", text)

    def _states(self) -> list[str]:
        barred = "do not perform" if self._data.get("doNotPerform") is True else ""
        states = (self.value(self._data.get(key)) for key in ("modifierExtension", *_STATES))
        return list(filter(None, [barred, *states]))

    def _lines(self, key: str, value: Any) -> list[str]:
        texts = dict.fromkeys(filter(None, map(self.value, many(value))))
        return [f"{words(key).capitalize()}: {text}" for text in texts]

    def _element(self, element: Json) -> str:
        keys = {key for key in element if key not in ("id", "extension") and not key.startswith("_")}
        result = next((key for key in keys if re.match("value[A-Z]", key)), "")
        if "url" in keys and keys <= {"url", result}:
            return self._extension(element, result)
        if isinstance(element.get("reference"), str) or (
            "identifier" in keys and keys <= {"identifier", "type", "display"}
        ):
            return self._reference(element)
        if keys <= {"coding", "text"} or (keys <= _CODING and not isinstance(element.get("code"), dict)):
            return concept(element)
        if "value" in keys and keys <= {"value", "comparator", "unit", "system", "code", "currency"}:
            unit = first(element, "unit", "code", "currency") or ""
            unit = "" if unit == "1" or re.fullmatch(r"\{.*\}", unit) else unit
            return f"{element.get('comparator', '')}{self.value(element['value'])} {unit}".strip()
        if keys & {"family", "given"}:
            return ", ".join([human_name(element), *every(element, "suffix")])
        if keys & {"line", "city", "postalCode"}:
            return ", ".join(
                self.value(element[key]) for key in ("line", "city", "state", "postalCode") if key in keys
            )
        for low, high in (("start", "end"), ("low", "high")):
            if keys <= {low, high}:
                start, end = self.value(element.get(low)), self.value(element.get(high))
                return f"{start} to {end}" if start and end else f"from {start}" if start else f"up to {end}"
        if keys <= {"numerator", "denominator"}:
            return f"{self.value(element.get('numerator'))} per {self.value(element.get('denominator'))}"
        if {"period", "periodUnit"} <= keys:
            return self._repeat(element)
        if "code" in keys and result:
            rest = self._members(element, "code", result)
            return f"{self.value(element['code'])}: {self.value(element[result])}" + (
                f" ({rest})" if rest else ""
            )
        return self._members(element)

    def _members(self, element: Json, *told: str) -> str:
        shown = {
            key: text
            for key, value in element.items()
            if key not in _PLUMBING and key not in told and key != "extension" and not key.startswith("_")
            if (text := self.value(value))
        }
        bare = ("text", "value", "code", "repeat", "item", "doseAndRate", "detail", "individual", "reference")
        return ", ".join(text if key in bare else f"{words(key)}: {text}" for key, text in shown.items())

    def _repeat(self, repeat: Json) -> str:
        units = {
            "s": "second",
            "min": "minute",
            "h": "hour",
            "d": "day",
            "wk": "week",
            "mo": "month",
            "a": "year",
        }
        times, period = (
            " to ".join(str(repeat[key]).removesuffix(".0") for key in (name, f"{name}Max") if key in repeat)
            for name in ("frequency", "period")
        )
        unit = units.get(repeat["periodUnit"], repeat["periodUnit"])
        often = "once" if times in ("", "1") else f"{times} times"
        rest = self._members(repeat, "frequency", "frequencyMax", "period", "periodMax", "periodUnit")
        return ", ".join(
            filter(None, [f"{often} every {unit if period == '1' else f'{period} {unit}s'}", rest])
        )

    def _extension(self, extension: Json, result: str) -> str:
        parts = every(extension, "extension")
        summary = [part.get("valueString") for part in parts if first(part, "url") == "text"]
        text = self.value(extension.get(result) if result else summary or parts)
        name = words(re.split("[/#]", str(extension["url"]))[-1].removeprefix("us-core-"))
        return f"{name.capitalize()}: {text}" if text else ""

    def _reference(self, reference: Json) -> str:
        display = str(reference.get("display") or "")
        target = self._index.resolve(reference, self._resource) if self._depth < 2 else None
        if target is None:
            return display or concept(reference.get("concept"))
        other = Renderer(target, self._index, self._depth + 1)
        named = display
        if not display or target.type == "Observation":
            result = other.value(target.data.get(other._result))
            named = ": ".join(filter(None, [other.name() or display, result]))
        if is_error(target.data):
            return f"{other.name() or display} (entered in error)"
        # A list that names a stopped drug or a refuted diagnosis must not pass it off as standing.
        states = other._states() if target.type in _LISTED else []
        states = [state for state in states if state.lower() not in _STANDING]
        return f"({', '.join(states)}) {named}" if states and named else named

    def _answers(self, holder: Json) -> Iterator[str]:
        for item in every(holder, "item"):
            answers = every(item, "answer")
            given = [value for answer in answers for key, value in answer.items() if key.startswith("value")]
            question = first(item, "text", "linkId")
            if given or first(item, "item"):
                yield f"{question}: {self.value(given)}".strip()
            for inner in (item, *answers):
                yield from self._answers(inner)

    def _identifier(self, identifier: Json) -> str:
        return f"{concept(identifier.get('type')) or 'Identifier'}: {identifier.get('value', 'unknown')}"

    def _codes(self) -> str:
        codes = [
            f"{name} {first(coding, 'code')}"
            for coding in every(self._data.get(self._subject), "coding")
            for mark, name in _SYSTEMS.items()
            if mark in str(first(coding, "system")).lower() and first(coding, "code")
        ]
        return f"Code: {', '.join(codes)}" if codes else ""


def is_error(data: Json) -> bool:
    states = [data.get(key) for key in (*_STATES, "docStatus")]
    return "entered-in-error" in [*states, *every(states, "coding.code")]
