"""YAML or JSON text as plain mappings and lists, with every scalar as it was written."""

import json
from typing import Any

import yaml

from chartfleet.contracts.errors import BadInput
from chartfleet.formats.forms.limits import MAX_NESTING, MAX_VALUES, MAX_YAML_CHARS

_TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
_NULLS = ("", "~", "null", "Null", "NULL")
# No implicit types: `no` and `010` are labels, and the form model converts what it needs.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load_tree(text: str) -> Any:
    if not text.lstrip().startswith(("{", "[")):
        return _load_yaml(text)
    try:
        return json.loads(text, object_pairs_hook=_without_twins, parse_float=str, parse_int=str)
    except RecursionError:
        raise BadInput(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        fault = BadInput(f"not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}")
        # YAML's flow style opens with a bracket too, but does not quote its keys.
        if text.lstrip("{[ \t\r\n").startswith('"'):
            raise fault from None
        return _load_yaml(text)


def check_size(tree: object) -> None:
    """Refuse a tree that is too deep or too large, counting a shared branch each time that it is used."""
    level, count = [tree], 0
    for _ in range(MAX_NESTING):
        below: list[object] = []
        for node in level:
            if isinstance(node, dict | list | tuple):
                count += len(node)
                if count > MAX_VALUES:
                    raise BadInput(f"more than the limit of {MAX_VALUES:,} values, with aliases expanded")
                below.extend(node.values() if isinstance(node, dict) else node)
        if not below:
            return
        level = below
    raise BadInput(_TOO_DEEP)


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise BadInput(f"duplicate key {key!r}: it is given twice in one object", field=key)
        mapping[key] = value
    return mapping


def _load_yaml(text: str) -> Any:
    if len(text) > MAX_YAML_CHARS:
        raise BadInput(f"larger than the limit of {MAX_YAML_CHARS // 2**20} MB for YAML")
    try:
        documents = [tree for tree in _Builder().documents(text) if tree]
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):
            raise BadInput(_TOO_DEEP) from None
        mark = error.problem_mark
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        line = "".join(text.splitlines()[mark.line : mark.line + 1]) if mark else ""
        hint = "indent with spaces, not tabs" if "\t" in line else "quote any text that holds : ? [ { or #"
        raise BadInput(f"not valid YAML: {error.problem}{place} ({hint})") from None
    except (yaml.YAMLError, UnicodeError):
        raise BadInput("not valid YAML: it holds a control character") from None
    if len(documents) > 1:
        raise BadInput(f"it holds {len(documents)} YAML documents: keep one in each file")
    return documents[0] if documents else None


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    """Builds from the parser's events, because PyYAML's composer recurses without a limit."""

    def __init__(self) -> None:
        self.anchors: dict[str, Any] = {}
        self.count = 0

    def documents(self, text: str) -> list[Any]:
        self.events = yaml.parse(text, Loader=_Loader)
        return [
            self.build(next(self.events), 0)
            for event in self.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]

    def build(self, event: Any, depth: int) -> Any:
        self.spend(1)
        if depth > MAX_NESTING:
            raise BadInput(_TOO_DEEP)
        line = _line(event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise BadInput(f"line {line}: *{event.anchor} names no anchor above it")
            return self.anchors[event.anchor]
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise BadInput(f"line {line}: YAML tags are not read: quote text that starts with !")
        node: Any
        if isinstance(event, yaml.ScalarEvent):
            node = event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            node = []
            while not isinstance(child := next(self.events), yaml.SequenceEndEvent):
                node.append(self.build(child, depth + 1))
        else:
            node = self.mapping(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key, line = self.build(event, depth), _line(event)
            if not isinstance(key, str):
                raise BadInput(f"line {line}: a key must be text")
            if key in own:
                raise BadInput(f"line {line}: duplicate key {key!r}: is a `-` missing above it?", field=key)
            event = next(self.events)
            value = self.build(event, depth)
            null = isinstance(event, yaml.ScalarEvent) and not event.style and value in _NULLS
            own[key] = None if null else value
        merged = own.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise BadInput("`<<` merges mappings only")
            self.spend(len(base))
            own = base | own
        return own

    def spend(self, values: int) -> None:
        self.count += values
        if self.count > MAX_VALUES:
            raise BadInput(f"more than the limit of {MAX_VALUES:,} values, with aliases expanded")


def dump_yaml(tree: object) -> str:
    return yaml.safe_dump(tree, sort_keys=False, allow_unicode=True, width=110)
