"""The codes of a value set, from resources at hand. Nothing is ever fetched."""

from collections.abc import Iterable, Mapping
from typing import Any

from chartfleet.contracts.base import parse
from chartfleet.formats.forms.fhir import Coding, Include, Terminology

KINDS = ("ValueSet", "CodeSystem")
_MAX_IMPORT_DEPTH = 16


class Unsupported(Exception):
    """Why one field cannot be asked."""


class ValueSets:
    def __init__(self, resources: Iterable[Mapping[str, Any]]) -> None:
        self._named: dict[tuple[str, str], Terminology] = {}
        self._codes: dict[str, dict[str, Coding]] = {}
        for resource in resources:
            if resource.get("resourceType") in KINDS:
                found = parse(Terminology, resource, resource["resourceType"])
                kind = found.resource_type
                for name in (f"#{found.id}", f"{kind}/{found.id}", found.url, f"{found.url}|{found.version}"):
                    self._named.setdefault((kind, name), found)

    def codings(self, reference: str) -> list[Coding]:
        return list(self._expand(reference, 0).values())

    def _expand(self, reference: str, depth: int) -> dict[str, Coding]:
        if reference in self._codes:
            return self._codes[reference]
        # A value set that states no version stands for any.
        found = self._named.get(("ValueSet", reference)) or self._named.get(
            ("ValueSet", f"{reference.partition('|')[0]}|")
        )
        if found is None:
            raise Unsupported(f"the value set {reference} is not in the form: supply it with --value-set")
        if depth > _MAX_IMPORT_DEPTH:
            raise Unsupported(f"the value set {reference} includes itself")
        codes: dict[str, Coding] = {}
        if found.expansion and found.expansion.contains:
            codes = {concept.token: concept for concept in found.expansion.flat()}
            if found.expansion.total > max(len(codes), len(found.expansion.contains)) and not any(
                concept.abstract for concept in found.expansion.contains
            ):
                raise Unsupported(f"the value set {reference} holds only one page of its expansion")
        else:
            for part in found.compose.include:
                codes |= self._part(part, reference, depth)
            for part in found.compose.exclude:
                for token in self._part(part, reference, depth):
                    codes.pop(token, None)
        self._codes[reference] = codes
        return codes

    def _part(self, part: Include, reference: str, depth: int) -> dict[str, Coding]:
        sets = [self._expand(other, depth + 1) for other in part.value_set]
        system = self._named.get(("CodeSystem", part.system)) if part.system else None
        known = {concept.code: concept.display for concept in system.flat()} if system else {}
        whole = system is not None and system.content == "complete"
        if part.filter or not (part.concept or whole or (sets and not part.system)):
            raise Unsupported(
                f"the value set {reference} does not list its codes: supply its expansion with --value-set"
            )
        if part.system or part.concept:
            listed = {each.code: each.display or known.get(each.code, "") for each in part.concept} or known
            codings = (Coding(system=part.system, code=code, display=text) for code, text in listed.items())
            sets.insert(0, {coding.token: coding for coding in codings})
        return {token: coding for token, coding in sets[0].items() if all(token in each for each in sets)}
