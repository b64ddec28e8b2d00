"""The syntax of HL7 v2: segments, fields, components and escapes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from chartfleet.formats.text import decode


@dataclass(frozen=True)
class Segment:
    fields: list[str]
    marks: str
    """The field, component, repetition, escape and subcomponent characters."""

    @property
    def name(self) -> str:
        return self.fields[0]

    def repeats(self, number: int, *, whole: bool = False) -> list[list[str]]:
        """The components of each repetition of a field, each cut to its first subcomponent unless `whole`."""
        return [
            [
                self._unescape(component if whole else component.split(self.marks[4])[0])
                for component in repeat.split(self.marks[1])
            ]
            + [""] * 21
            for repeat in self._field(number).split(self.marks[2])
        ]

    def get(self, number: int, component: int = 1) -> str:
        return self.repeats(number)[0][component - 1].strip()

    def coded(self, number: int) -> str:
        """A code's words. Senders leave the `&` of "H&P" unescaped."""
        words = self.repeats(number, whole=True)[0]
        return words[1].strip() or words[8].strip() or words[4].strip() or self.get(number)

    def prose(self, number: int, component: int = 1) -> str:
        """A text field from `component` to its end, since senders leave `^` and `&` in it unescaped."""
        text = "".join(self._field(number).split(self.marks[1], component - 1)[component - 1 :])
        return "\n".join(map(self._unescape, text.split(self.marks[2])))

    def _field(self, number: int) -> str:
        return self.fields[number] if number < len(self.fields) and self.fields[number] != '""' else ""

    def _unescape(self, text: str) -> str:
        def meaning(match: re.Match[str]) -> str:
            code = match[1]
            if code in "FSRET":
                return self.marks["FSRET".index(code)]
            if code.startswith("X"):
                return decode(bytes.fromhex(code[1:]))
            return "\n" if code.startswith((".br", ".sp", ".ce")) else " " if code.startswith(".sk") else ""

        mark = re.escape(self.marks[3])
        return re.sub(
            rf"{mark}([FSRETHN]|X(?:[0-9A-Fa-f]{{2}})+|\.[a-z]{{2}} ?[+-]?\d*){mark}", meaning, text
        )


def segments_of(message: str) -> Iterator[Segment]:
    marks = message[3:8] if message[7] != message[3] else message[3:7] + "&"
    message = re.sub(
        rf"\nADD{re.escape(marks[0])}", "", message
    )  # It carries on a segment that was too long.
    # A line that opens no segment continues a text that held a line break.
    for line in re.split(rf"\n[ \t]*+(?=[A-Z][A-Z0-9]{{2}}{re.escape(marks[0])})", message.strip()):
        fields = line.strip().split(marks[0])
        yield Segment([fields[0], marks[0], *fields[1:]] if fields[0] == "MSH" else fields, marks)
