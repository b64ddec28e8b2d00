"""A C-CDA's coded entries as lines of text."""

from chartfleet.formats.charts.dates import stamp_text
from chartfleet.formats.charts.markup import Element, markup_text

_STATEMENTS = (
    "act",
    "encounter",
    "observation",
    "organizer",
    "procedure",
    "substanceAdministration",
    "supply",
)
_NEGATIONS = {"substanceAdministration": "Not given", "observation": "Not present"}
_MOODS = {"INT": "planned", "RQO": "requested", "GOL": "goal", "PRP": "proposed", "APT": "scheduled"}
_THINGS = (
    "consumable/manufacturedProduct/*/code | product/manufacturedProduct/*/code"
    " | participant/participantRole/playingEntity/code | participant/participantRole/playingDevice/code"
)
_WRAPPERS = ("ASSERTION", "CONC", "48765-2")


def concept(code: Element | None) -> str:
    if code is None:
        return ""
    names = [each.get("displayName") for each in (code, *code.iterfind("translation"))]
    return (
        names[0] or markup_text(code.find("originalText")) or next(filter(None, names), code.get("code", ""))
    ).strip()


def person_name(name: Element | None) -> str:
    parts = [] if name is None else [*name.iterfind("given"), *name.iterfind("family")]
    return " ".join(filter(None, map(markup_text, parts))) or markup_text(name)


def when(time: Element | None) -> str:
    if time is None:
        return ""
    if (period := time.find("period")) is not None:
        return f"every {amount}" if (amount := _quantity(period)) else ""
    low, high = (stamp_text("".join(time.xpath(f"{end}/@value"))) for end in ("low", "high"))
    span = " ".join(filter(None, [low and f"from {low}", high and f"to {high}"]))
    return stamp_text(time.get("value", "")) or span


def _quantity(element: Element | None) -> str:
    if element is None:
        return ""
    if (value := element.get("value")) is None:
        low, high = _quantity(element.find("low")), _quantity(element.find("high"))
        return f"{low} to {high}" if low and high else f"at least {low}" if low else high and f"up to {high}"
    unit = element.get("unit", "1")
    return value if unit == "1" else f"{value} {unit}"


class Entries:
    def __init__(self, root: Element) -> None:
        self._narratives = {f"#{element.get('ID')}": element for element in root.iterfind(".//*[@ID]")}

    def line(self, statement: Element) -> str:
        """A statement and those within it. Negation comes first, so that a quote cannot easily lose it."""
        if statement.tag not in _STATEMENTS or statement.find("statusCode[@code='nullified']") is not None:
            return ""
        code = statement.find("code")
        name = "" if code is None or code.get("code") in _WRAPPERS else self._concept(code)
        things = [
            self._concept(each) or markup_text(each.find("../name")) for each in statement.xpath(_THINGS)
        ]
        values = [self._value(value) for value in statement.iterfind("value")]
        relative = concept(statement.find("subject/relatedSubject/code"))
        head = ": ".join(dict.fromkeys(filter(None, [relative, name, *values, *things])))
        head = head or self._words(statement.find("text"))
        if statement.get("negationInd") == "true":
            head = f"{_NEGATIONS.get(str(statement.tag), 'Not done')}: {head or 'any'}"
        status = concept(statement.find("statusCode"))
        is_drug = statement.tag == "substanceAdministration"
        details = [
            "" if is_drug else _MOODS.get(statement.get("moodCode", ""), ""),
            # Every observation that was made is "completed", whatever became of the problem.
            status if is_drug or status != "completed" else "",
            (dose := _quantity(statement.find("doseQuantity"))) and f"dose {dose}",
            *(
                concept(statement.find(path))
                for path in ("routeCode", "targetSiteCode", "interpretationCode")
            ),
            *map(when, statement.iterfind("effectiveTime")),
            (words := self._words(statement.find("text"))) not in head and words,
        ]
        said = ", ".join(detail for detail in details if detail)
        own = f"{head} ({said})" if head and said else head
        inner: list[str] = []
        for link in statement.xpath("entryRelationship | component"):
            negated = "Not: " if link.get("negationInd") == "true" else ""
            inner += (negated + line for line in map(self.line, link) if line)
        if not head and inner and status not in ("", "completed"):
            inner.append(f"concern {status}")
        joint = "\n" if statement.tag == "organizer" and not relative else "; "
        return joint.join(filter(None, [own, *inner]))

    def _words(self, text: Element | None) -> str:
        """A text, or the narrative that it points at."""
        if text is None or text.get("representation") == "B64":
            return ""
        target = self._narratives.get("".join(text.xpath("reference/@value")))
        return " ".join((markup_text(text) or markup_text(target)).split())

    def _concept(self, code: Element) -> str:
        return code.get("displayName") or self._words(code.find("originalText")) or concept(code)

    def _value(self, value: Element) -> str:
        if value.get("mediaType"):
            return ""
        return _quantity(value) or self._concept(value) or self._words(value)
