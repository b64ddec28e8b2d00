"""HL7 v2: a document for each MDM message, and one for each order in an ORU."""

import base64
import re
from collections.abc import Sequence

from chartfleet.contracts.documents import Document, Signature
from chartfleet.contracts.errors import BadInput
from chartfleet.formats.charts.dates import stamp_date, stamp_order, stamp_text
from chartfleet.formats.charts.hl7_segments import Segment, segments_of
from chartfleet.formats.charts.notes import note
from chartfleet.formats.charts.patients import UNKNOWN, Person
from chartfleet.formats.charts.source import Entry, Source, numbered

_KINDS = {
    "AR": "Autopsy report",
    "CD": "Cardiodiagnostics",
    "CN": "Consultation",
    "DI": "Diagnostic imaging",
    "DS": "Discharge summary",
    "ED": "Emergency department report",
    "HP": "History and physical",
    "OP": "Operative report",
    "PC": "Psychiatric consultation",
    "PN": "Procedure note",
    "PR": "Progress note",
    "SP": "Surgical pathology",
    "TS": "Transfer summary",
}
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


def read_hl7(text: str, source: Source) -> list[Entry]:
    entries: list[Entry] = []
    messages = re.split(r"^\s?(?=MSH[^\w\s]{4})", re.sub("[\x0b\x1c]", "\n", text).strip(), flags=re.M)
    for number, message in enumerate((each for each in messages if each.startswith("MSH")), 1):
        part = source.part(f"message {number}")
        with part.guard():
            header, *segments = segments_of(message)
            for patient in _runs(segments, "PID"):
                about = part.about(_person(patient[0]) or None if patient[0].name == "PID" else None)
                with about.guard():
                    entries += _read_patient(header, patient, about)
    if len(messages) == 1:
        raise BadInput("an HL7 batch that holds no message")
    return entries


def _runs(segments: Sequence[Segment], opener: str) -> list[Sequence[Segment]]:
    """The segments from each `opener` up to the next, or all of them if there is none."""
    starts = [at for at, segment in enumerate(segments) if segment.name == opener] or [0]
    if not segments:
        raise BadInput("an HL7 message that holds only its header")
    return [segments[start:end] for start, end in zip(starts, [*starts[1:], len(segments)], strict=True)]


def _person(pid: Segment) -> Person:
    ids = [
        (each[3] and f"{each[3]} {each[4]}", each[0]) for number in (3, 2, 4) for each in pid.repeats(number)
    ]
    phones = [each for number in (13, 14) for each in pid.repeats(number)]
    return Person(
        names=[" ".join([name[1], name[2], name[0]]) for name in pid.repeats(5) + pid.repeats(9)],
        birth_date=stamp_date(pid.get(7)),
        sex=pid.get(8),
        identifiers=[(system or UNKNOWN, value) for system, value in [*ids, ("ssn", pid.get(19))]],
        contacts=[place[0] for place in pid.repeats(11)]
        + [each[0] or each[3] or each[5] + each[6] for each in phones],
        mentions=[Person(identifiers=[(UNKNOWN, pid.get(18)), (UNKNOWN, pid.get(20))])] if pid.get(5) else [],
    )


def _read_patient(header: Segment, segments: Sequence[Segment], source: Source) -> list[Entry]:
    # An original replaces nothing, whenever it was sent.
    sent = (0,) if header.get(9, 2) in ("T01", "T02") else stamp_order(header.get(7))
    if txa := next((segment for segment in segments if segment.name == "TXA"), None):
        entries = _read_document(header.get(9, 2), txa, segments, source)
    elif any(segment.name in ("OBX", "OBR") for segment in segments):
        first = next((at for at, segment in enumerate(segments) if segment.name == "OBR"), 0)
        orders = [segments[:first], *_runs(segments[first:], "OBR")] if first else _runs(segments, "OBR")
        entries = [entry for order in orders if order for entry in _read_order(order, source)]
    else:
        raise BadInput("an HL7 message with neither a document (TXA) nor results (OBX)")
    return [Entry(entry.source, entry.document, sent if entry.version else ()) for entry in entries]


def _read_document(event: str, txa: Segment, segments: Sequence[Segment], source: Source) -> list[Entry]:
    name, parent = txa.get(12) or txa.get(12, 3), txa.get(13) or txa.get(13, 3)
    if event == "T11" or txa.get(19) in ("CA", "OB"):
        if name:
            source.retract(name)
        return []
    if event in ("T09", "T10") and parent not in ("", name):
        source.retract(parent)
    is_addendum = event in ("T05", "T06")
    title = txa.get(25) or txa.get(2, 2) or _KINDS.get(txa.get(2), txa.get(2))
    observed = [segment.get(7) for segment in segments if segment.name == "OBR"]
    entries = _entries(
        segments,
        source,
        f"{name}+addendum" if is_addendum and name and parent in ("", name) else name,
        is_version=not is_addendum,
        title=f"Addendum: {title}" if is_addendum else title,
        kind=(txa.get(2, 2) or _KINDS.get(txa.get(2), "")).lower(),
        date=next(filter(None, map(stamp_date, [txa.get(4), *observed, txa.get(6), txa.get(7)])), None),
        signatures=_signatures(txa),
    )
    if not entries and not any(segment.get(2) in ("ED", "RP") for segment in segments):
        raise BadInput("an HL7 notice of a document, without its content")
    return entries


def _signatures(txa: Segment) -> tuple[Signature, ...] | None:
    signatures = tuple(
        Signature(
            signer=" ".join(filter(None, [each[2], each[3], each[1]])) or each[0],
            credential=each[6] or None,
            date=stamp_date(each[14]),
            source="TXA-22",
        )
        for each in txa.repeats(22)
        if any(each[:3])
    )
    if txa.get(17) in ("DI", "DO", "IN", "IP", "PA"):
        return ()
    return signatures or ((Signature(source="TXA-17"),) if txa.get(17) in ("AU", "LA") else None)


def _read_order(segments: Sequence[Segment], source: Source) -> list[Entry]:
    results = [segment for segment in segments if segment.name == "OBX"]
    if segments[0].name != "OBR" and not results:
        notes = [segment for segment in segments if segment.name == "NTE"]
        return _entries(notes, source, "", is_version=False, title="Comment")
    obr = segments[0] if segments[0].name == "OBR" else Segment(["OBR"], segments[0].marks)
    number = obr.get(3) or obr.get(2)
    name = number and "/".join(filter(None, [number, obr.get(4), obr.get(26)]))
    if name and results and all(result.get(11) in ("W", "D") for result in results):
        source.retract(name)
        return []
    stamps = [obr.get(7), *(result.get(14) for result in results), obr.get(22)]
    return _entries(
        segments,
        source,
        name,
        is_version=True,
        title=obr.coded(4) or "Results",
        kind="result",
        date=next(filter(None, map(stamp_date, stamps)), None),
        structured=not any(result.get(2) in ("TX", "FT", "ED") for result in results),
    )


def _entries(
    segments: Sequence[Segment], source: Source, name: str, *, is_version: bool, **known: object
) -> list[Entry]:
    """The text of some segments as one document, and each file embedded in them as another."""
    lines: list[str] = []
    files: list[list[str]] = []
    label = ""
    texts = [segment for segment in segments if segment.name == "OBX" and segment.get(2) in _PROSE]
    if texts and texts[0].prose(5).startswith("{\\rtf"):  # One RTF file, cut across the segments.
        files.append([base64.b64encode("".join(each.prose(5) for each in texts).encode()).decode()])
        segments = [each for each in segments if each.name != "OBX" or each.get(2) not in _PROSE]
    for segment in segments:
        if segment.name == "OBR" and segment.coded(4):
            status = _STATUSES.get(segment.get(25))
            lines.append(", ".join(filter(None, [segment.coded(4), stamp_text(segment.get(7)), status])))
        elif segment.name == "NTE":
            lines.append(segment.prose(3))
        elif segment.name != "OBX" or segment.get(11) in ("W", "D"):
            continue
        elif segment.get(2) == "RP":
            source.part(f"OBX {segment.get(1)}").skip("a remote attachment, which is never fetched")
        elif segment.get(2) == "ED":
            _add_file(segment, files, lines, source)
        elif segment.get(2) in ("TX", "FT") and not segment.get(6):
            # A report comes a line to a segment, each under the same name.
            heading = segment.get(3, 2) if segment.get(3) != label else ""
            lines += [f"{heading}:"] * bool(heading) + [segment.prose(5)]
            label = segment.get(3)
        else:
            lines.append(_result(segment))
    text = "\n".join(lines).strip()
    entries = [entry for chunks in files for entry in source.part("attachment").read_base64("".join(chunks))]
    if not (text or files) and segments and segments[0].name == "OBR" and len(segments) == 1:
        source.skip("an HL7 order with neither a name nor results")
    if text:
        entries.append(Entry(source, Document(text=text)) if known.get("structured") else note(text, source))
    return numbered((entry.amended(**known) for entry in entries), name, version=(1,) * is_version)


def _add_file(obx: Segment, files: list[list[str]], lines: list[str], source: Source) -> None:
    data, encoding = obx.prose(5, component=5).strip(), obx.get(5, 4).lower()
    if not data:
        source.part(f"OBX {obx.get(1)}").skip("an attachment that holds no data")
    elif encoding == "a":
        lines.append(data)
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
