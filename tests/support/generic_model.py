"""A model that knows no agent of this product: it fills whichever schema it is offered last.

    fleet.server.respond = GenericModel("face-to-face")              # quotes each line with these words
    fleet.server.respond = GenericModel("face-to-face", verdict="fail", citations=[])

It takes "pass" or else an enum's first value, true for a boolean, and the ids and lines that it was shown.
A keyword argument is a lie: the value for that key wherever a schema has it.
"""

import re

from tests.support.provider_replies import call, calls, text

_SHOWN = re.compile(r'<document id="(\w+)"[^>]*(?<!/)>\n(.*?)\n</document>', re.S)


class GenericModel:
    def __init__(self, words, **lies):
        self.words, self.lies = words, lies

    def __call__(self, request):
        shown = _SHOWN.findall(request.text)
        found = [(key, line) for key, body in shown for line in body.splitlines() if self.words in line]
        if not request.tools:
            return text(found[0][1])
        unread = [key for key in request.document_ids if key not in dict(shown)]
        fetch = next((name for name in request.tools if "fetch" in name), None)
        if fetch and unread and len(request.results) < len(request.document_ids):
            return calls(*((fetch, {"document_id": key}) for key in unread[:16]))
        name, schema = list(request.tools.items())[-1]
        known = {
            "text": re.findall(r"<question>\n(.*?)\n</question>", request.text, re.S)[-1],
            "document_ids": request.document_ids,
            "value": found[0][1] if found else None,
        }
        quotes = [{"document_id": key, "quote": line} for key, line in found]
        return call(name, **self._fill(schema, schema.get("$defs", {}), known, quotes))

    def _fill(self, schema, defs, known, quotes):
        schema = _plain(schema, defs)
        if options := schema.get("enum"):
            return "pass" if "pass" in options else options[0]
        if schema["type"] == "object":
            given = known | self.lies
            return {
                key: given[key] if key in given else self._fill(inner, defs, known, quotes)
                for key, inner in schema["properties"].items()
            }
        if schema["type"] == "array":
            quoted = "quote" in _plain(schema["items"], defs).get("properties", ())
            return [
                self._fill(schema["items"], defs, known | each, quotes)
                for each in (quotes if quoted else [{}])
            ]
        return {"boolean": True, "integer": 1, "number": 0.95, "string": "as charted"}[schema["type"]]


def _plain(schema, defs):
    """The schema behind a reference, and the first of its alternatives."""
    if "$ref" in schema:
        return _plain(defs[schema["$ref"].rpartition("/")[2]], defs)
    if "anyOf" in schema:
        return _plain(schema["anyOf"][0], defs)
    return schema | {"type": schema["type"][0]} if isinstance(schema.get("type"), list) else schema
