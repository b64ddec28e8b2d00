"""HL7 v2: a document for each MDM message, and one for each order in an ORU."""

import re
from collections.abc import Sequence

from chartfleet.contracts.documents import Signature
from chartfleet.contracts.errors import BadInput
from chartfleet.formats.charts.dates import stamp_date, stamp_order
from chartfleet.formats.charts.hl7_observations import observed
from chartfleet.formats.charts.hl7_segments import Segment, segments_of
from chartfleet.formats.charts.patients import UNKNOWN, Person
from chartfleet.formats.charts.signatures import split_credential
from chartfleet.formats.charts.source import Entry, Notice, Source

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
        entries = _read_document(header.get(9, 2), sent, txa, segments, source)
    elif any(segment.name in ("OBX", "OBR") for segment in segments):
        first = next((at for at, segment in enumerate(segments) if segment.name == "OBR"), 0)
        orders = [segments[:first], *_runs(segments[first:], "OBR")] if first else _runs(segments, "OBR")
        entries = [entry for order in orders if order for entry in _read_order(order, source)]
    else:
        raise BadInput("an HL7 message with neither a document (TXA) nor results (OBX)")
    return [Entry(entry.source, entry.document, sent if entry.version else ()) for entry in entries]


def _read_document(
    event: str, sent: tuple[float, ...], txa: Segment, segments: Sequence[Segment], source: Source
) -> list[Entry]:
    name, parent = txa.get(12) or txa.get(12, 3), txa.get(13) or txa.get(13, 3)
    if event == "T11" or txa.get(19) in ("CA", "OB"):
        if name:
            source.retract(name)
        return []
    if event in ("T09", "T10") and parent not in ("", name):
        source.retract(parent)
    is_addendum = event in ("T05", "T06")
    title = txa.get(25) or txa.get(2, 2) or _KINDS.get(txa.get(2), txa.get(2))
    stamps = [txa.get(4)] + [segment.get(7) for segment in segments if segment.name == "OBR"]
    entries = observed(
        segments,
        source,
        f"{name}+addendum" if is_addendum and name and parent in ("", name) else name,
        is_version=not is_addendum,
        title=f"Addendum: {title}" if is_addendum else title,
        kind=(txa.get(2, 2) or _KINDS.get(txa.get(2), "")).lower(),
        date=next(filter(None, map(stamp_date, stamps)), None),
        signatures=_signatures(txa),
    )
    if not entries and not any(segment.get(2) in ("ED", "RP") for segment in segments):
        if not name or event not in ("T01", "T03", "T04"):
            raise BadInput(Notice.UNREAD)
        source.batch.notices.append(Notice(source, name, sent, _signatures(txa)))
    # When it was dictated or typed counts only if the note does not date itself.
    written = stamp_date(txa.get(6)) or stamp_date(txa.get(7))
    return [entry if entry.document.date else entry.amended(date=written) for entry in entries]


def _signatures(txa: Segment) -> tuple[Signature, ...] | None:
    signatures = tuple(
        Signature(
            signer=" ".join(filter(None, [each[2], each[3], each[1]])) or each[0],
            credential=each[6] or split_credential(f"- {each[4]} {each[5]} {each[20]}")[1],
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
        return observed(notes, source, "", is_version=False, title="Comment")
    obr = segments[0] if segments[0].name == "OBR" else Segment(["OBR"], segments[0].marks)
    number = obr.get(3) or obr.get(2)
    name = number and "/".join(filter(None, [number, obr.get(4), obr.get(26)]))
    if name and results and all(result.get(11) in ("W", "D") for result in results):
        source.retract(name)
        return []
    stamps = [obr.get(7), *(result.get(14) for result in results), obr.get(22)]
    return observed(
        segments,
        source,
        name,
        is_version=True,
        title=obr.coded(4) or "Results",
        kind="result",
        date=next(filter(None, map(stamp_date, stamps)), None),
    )
