"""The OBX and NTE segments of an HL7 message, as text and embedded files."""

import base64
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from chartfleet.contracts.documents import Document
from chartfleet.formats.charts.dates import stamp_text
from chartfleet.formats.charts.hl7_segments import Segment
from chartfleet.formats.charts.notes import note
from chartfleet.formats.charts.source import Entry, Source, numbered

_STATUSES = {"P": "preliminary", "C": "corrected", "I": "pending", "X": "not obtained", "R": "not verified"}
_FLAGS = {
    "H": "high",
    "L": "low",
    "HH": "critically high",
    "LL": "critically low",
    "A": "abnormal",
    "N": "normal",
}
_PROSE = ("TX", "FT", "ST", "")
_ENCODINGS = ("a", "hex", "base64")


def observed(
    segments: Sequence[Segment], source: Source, name: str, *, is_version: bool, **known: object
) -> list[Entry]:
    """The text of some segments as one document, and each file embedded in them as another."""
    standing = [each for each in segments if each.name != "OBX" or each.get(11) not in ("W", "D")]
    results = [each for each in standing if each.name == "OBX"]
    files: list[list[str]] = []
    if markup := _markup([each.prose(5) for each in results if each.get(2) in _PROSE]):
        files.append([base64.b64encode(markup.encode()).decode()])
        standing = [each for each in standing if each.name != "OBX" or each.get(2) not in _PROSE]
    report = _report_lines(results)
    text = "\n".join(_lines(standing, report, files, source)).strip()
    entries = [entry for chunks in files for entry in source.part("attachment").read_base64("".join(chunks))]
    if not (text or files) and [segment.name for segment in segments] == ["OBR"]:
        source.skip("an HL7 order with neither a name nor results")
    if text:
        is_prose = report or any(each.name == "TXA" or each.get(2) == "ED" for each in segments)
        entries.append(
            note(text, source) if is_prose else Entry(source, Document(text=text, structured=True))
        )
    return numbered((entry.amended(**known) for entry in entries), name, version=(1,) * is_version)


def _markup(pieces: Sequence[str]) -> str:
    """One RTF or HTML file that is cut across the segments: at a fixed length, or else at its line ends."""
    if not pieces or not re.match(r"\s*(?:\{\\rtf|<html|<!doctype html)", pieces[0], re.I):
        return ""
    lengths = set(map(len, pieces[:-1]))
    # Escapes make pieces of one length differ a little.
    is_fixed = min(lengths, default=0) >= max(60, 0.6 * max(lengths, default=0))
    return ("" if is_fixed else "\n").join(pieces)


def _report_lines(results: Sequence[Segment]) -> set[int]:
    """The segments that hold a report's prose. Some senders type each line of it as a mere string."""
    uses = Counter(each.get(3) for each in results)
    return {
        id(each)
        for each in results
        if each.get(2) in _PROSE and not each.get(6)
        if each.get(2) in ("TX", "FT")
        or (not (each.get(7) or each.get(8)) and (uses[each.get(3)] > 1 or not each.coded(3)))
    }


def _lines(
    segments: Sequence[Segment], report: set[int], files: list[list[str]], source: Source
) -> Iterator[str]:
    label = None
    for segment in segments:
        if segment.name == "OBR" and segment.coded(4):
            status = _STATUSES.get(segment.get(25))
            yield ", ".join(filter(None, [segment.coded(4), stamp_text(segment.get(7)), status]))
        elif segment.name == "NTE":
            yield segment.prose(3)
        elif segment.name == "DG1" and (diagnosis := segment.get(4) or segment.coded(3)):
            yield f"Diagnosis: {diagnosis}"
        elif segment.name != "OBX":
            continue
        elif segment.get(2) == "RP":
            source.part(f"OBX {segment.get(1)}").skip("a remote attachment, which is never fetched")
        elif segment.get(2) == "ED":
            yield from _add_file(segment, files, source)
        elif id(segment) in report:
            # A report comes a line to a segment, each under the same name.
            heading = segment.coded(3) if segment.get(2) == "ST" else segment.get(3, 2)
            if heading and heading != label:
                yield f"{heading}:"
            yield segment.prose(5)
            label = heading
        else:
            yield _result(segment)
            label = None


def _add_file(obx: Segment, files: list[list[str]], source: Source) -> Iterator[str]:
    """Add an attachment to `files`, or yield it if it is plain text."""
    # The data follows its encoding, however many of the components before that the sender left out.
    parts = [part.strip().lower() for part in obx.repeats(5)[0][:4]]
    at = next((at for at in (3, 2, 1, 0) if parts[at] in _ENCODINGS), 3 if any(parts[1:]) else -1)
    data, encoding = obx.prose(5, component=at + 2).strip(), parts[at]
    if not data:
        source.part(f"OBX {obx.get(1)}").skip("an attachment that holds no data")
    elif encoding == "a":
        yield data
    elif encoding == "hex":
        files.append([base64.b64encode(bytes.fromhex(data)).decode()])
    # A PDF may be cut across segments; only its first piece begins as one does.
    elif (
        files
        and files[-1][0].startswith("JVBER")
        and not data.startswith("JVBER")
        and "=" not in files[-1][-1]
    ):
        files[-1].append(data)
    else:
        files.append([data])


def _result(obx: Segment) -> str:
    kind = obx.get(2)
    if kind in _PROSE:
        value = obx.prose(5)
    elif kind in ("CE", "CWE", "CNE"):
        value = ", ".join(each[1] or each[8] or each[0] for each in obx.repeats(5, whole=True))
    elif kind in ("DT", "TS", "DTM"):
        value = stamp_text(obx.get(5))
    else:
        value = ", ".join(("" if kind == "SN" else " ").join(filter(None, each)) for each in obx.repeats(5))
    remarks = [
        _FLAGS.get(obx.get(8), obx.get(8)),
        obx.get(7) and f"reference range {obx.get(7)}",
        _STATUSES.get(obx.get(11)),
    ]
    measured = f"{value} {obx.get(6) or obx.get(6, 2)}".strip() if value else "no value"
    line = ": ".join(filter(None, [obx.coded(3), measured]))
    return f"{line} ({', '.join(filter(None, remarks))})" if any(remarks) else line
