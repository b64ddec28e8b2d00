"""Tool schemas in OpenAI's strict form, and arguments brought back from it."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from runners.core.model import ToolSpec

Schema = Mapping[str, Any]

_KEPT = {"type", "description", "enum", "const", "pattern", "minItems", "maxItems", "multipleOf"}
_KEPT |= {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
_FORMATS = {"date", "date-time", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
# Leaving these out only loosens the schema, and the caller validates the arguments anyway.
_DROPPED = {
    "title",
    "default",
    "examples",
    "format",
    "minLength",
    "maxLength",
    "uniqueItems",
    "$schema",
    "$defs",
}
_WALKED = {"properties", "required", "additionalProperties", "items", "anyOf"}
_MAX_DEPTH = 10


class _NotStrict(Exception):
    """The schema says something that a strict one cannot."""


def function_of(tool: ToolSpec) -> dict[str, Any]:
    """The tool as an OpenAI function: strict, unless its schema cannot be."""
    strict = _strict_root(json.dumps(tool.parameters))
    return {
        "name": tool.name,
        "description": tool.description,
        "parameters": strict or tool.parameters,
        "strict": strict is not None,
    }


@lru_cache(maxsize=512)
def _strict_root(text: str) -> Schema | None:
    root = json.loads(text)
    try:
        return _strict(root, root, 0) if root.get("type") == "object" else None
    except _NotStrict:
        return None


def _strict(schema: Any, root: Schema, depth: int) -> dict[str, Any]:
    # The depth also ends a schema that refers to itself.
    if not isinstance(schema, Mapping) or depth > _MAX_DEPTH:
        raise _NotStrict
    schema = resolved(schema, root)
    if schema.keys() - _KEPT - _DROPPED - _WALKED or not schema.keys() & {"type", "anyOf"}:
        raise _NotStrict
    strict = {key: value for key, value in schema.items() if key in _KEPT}
    if schema.get("format") in _FORMATS:
        strict["format"] = schema["format"]
    if "anyOf" in schema:
        strict["anyOf"] = [_strict(option, root, depth + 1) for option in schema["anyOf"]]
    if "array" in schema.get("type", ""):
        strict["items"] = _strict(schema.get("items"), root, depth + 1)
    if "object" in schema.get("type", ""):
        if schema.get("additionalProperties", "properties" not in schema) is not False:
            raise _NotStrict
        properties = {}
        for name, original in schema.get("properties", {}).items():
            properties[name] = _strict(original, root, depth + 1)
            if name not in schema.get("required", ()) and not allows_null(original, root):
                properties[name] = _nullable(properties[name])
        strict |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    return strict


def _nullable(schema: dict[str, Any]) -> dict[str, Any]:
    described = {"description": schema.pop("description")} if "description" in schema else {}
    return {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}], **described}


def resolved(schema: Schema, root: Schema) -> Schema:
    """The schema with a reference into `$defs` put in place."""
    target = root.get("$defs", {}).get(str(schema.get("$ref")).removeprefix("#/$defs/"))
    return {**target, **{key: value for key, value in schema.items() if key != "$ref"}} if target else schema


def options(schema: object, root: Schema) -> list[Schema]:
    """The alternatives that a schema allows, which for most is itself alone."""
    if not isinstance(schema, Mapping):
        return [{}]
    whole = resolved(schema, root)
    return [resolved(option, root) for option in whole.get("anyOf", [whole]) if isinstance(option, Mapping)]


def allows_null(schema: object, root: Schema) -> bool:
    return any("null" in option.get("type", "null") for option in options(schema, root))


def without_padding(value: Any, schema: object, root: Schema) -> Any:
    """Drop the nulls that stand for an optional argument left out, which a strict schema requires."""
    if isinstance(value, list):
        items: object = next((option["items"] for option in options(schema, root) if "items" in option), {})
        return [without_padding(item, items, root) for item in value]
    if not isinstance(value, dict):
        return value
    shapes = [option for option in options(schema, root) if "properties" in option]
    shape = max(shapes, key=lambda each: len(value.keys() & each["properties"]), default={})
    properties, required = shape.get("properties", {}), shape.get("required", ())
    return {
        name: without_padding(item, properties.get(name), root)
        for name, item in value.items()
        if item is not None or name in required or allows_null(properties.get(name), root)
    }
