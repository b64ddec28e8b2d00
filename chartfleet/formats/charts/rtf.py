"""RTF, with the formatting that changes what its words mean."""

import enum
import re

from striprtf.striprtf import rtf_to_text

from chartfleet.contracts.errors import BadInput
from chartfleet.formats.charts.markup import raised, row_text, struck
from chartfleet.formats.charts.notes import note
from chartfleet.formats.charts.source import Entry, Source


class _Style(enum.IntFlag):
    STRUCK = 1
    DELETED = 2
    HIDDEN = 4
    RAISED = 8


_SWITCHES = {
    "strike": _Style.STRUCK,
    "striked": _Style.STRUCK,
    "deleted": _Style.DELETED,
    "v": _Style.HIDDEN,
    "super": _Style.RAISED,
}
_TOKEN = re.compile(r"\\(striked?|deleted|v|super|nosupersub|plain)(?![a-zA-Z])(\d*) ?|\\[\\{}]|[{}]")
# striprtf drops formatting, so each change of style crosses it as a Unicode noncharacter.
_MARK = 0xFDD0
_RUN = re.compile("([\ufdd0-\ufddf])([^\ufdd0-\ufddf]*)")


def read_rtf(text: str, source: Source) -> list[Entry]:
    for number, picture in enumerate(re.finditer(r"\\pict\b(?:[^{}]++|\{[^{}]*+\})*+", text), 1):
        source.part(f"picture {number}").skip_picture(len(picture[0]) // 2)
    # striprtf drops page headers and footers, which is where a note names its patient and its signer.
    text = re.sub(r"\{\\(?:header|footer)[lrf]?\b ?", "{", text)
    plain = rtf_to_text(_marked(text), errors="replace")
    plain = _RUN.sub(_styled, plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    lines = [row_text(line.split("|")) if line.endswith("|") else line for line in plain.split("\n")]
    return [note("\n".join(lines).strip(), source)]


def _marked(text: str) -> str:
    groups = [_Style(0)]

    def mark(token: re.Match[str]) -> str:
        before, word = groups[-1], token[1]
        if token[0] == "{":
            groups.append(before)
        elif token[0] == "}" and len(groups) > 1:
            groups.pop()
        elif word == "plain":
            groups[-1] = _Style(0)
        elif word == "nosupersub":
            groups[-1] &= ~_Style.RAISED
        elif word:
            groups[-1] = before & ~_SWITCHES[word] if token[2] == "0" else before | _SWITCHES[word]
        return token[0] if groups[-1] == before else token[0] + chr(_MARK + groups[-1])

    marked = _TOKEN.sub(mark, text)
    if len(groups) > 1:
        raise BadInput("corrupt RTF: it is cut short")
    return marked


def _styled(run: re.Match[str]) -> str:
    style, text = _Style(ord(run[1]) - _MARK), run[2]
    if style & (_Style.DELETED | _Style.HIDDEN):
        return ""
    if _Style.STRUCK in style:
        return re.sub(r"[^\n|]+", lambda words: struck(words[0]), text)
    return raised(text) if _Style.RAISED in style else text
