"""Which reader a file goes to. Content decides, since extensions lie."""

import re

from chartfleet.contracts.errors import BadInput
from chartfleet.formats import limits
from chartfleet.formats.charts import ccda, docx, hl7, records, rtf
from chartfleet.formats.charts.fhir.index import from_xml
from chartfleet.formats.charts.markup import markup_text, parse_html, parse_xml
from chartfleet.formats.charts.notes import note, paged_note
from chartfleet.formats.charts.ocr import read_image
from chartfleet.formats.charts.pdf import read_pdf
from chartfleet.formats.charts.source import Entry, Source
from chartfleet.formats.text import decode

_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")
_REFUSED = {
    b"\xd0\xcf\x11\xe0": "an encrypted or pre-2007 Office file; save it as DOCX or XLSX without a password",
    b"\x1f\x8b": "a gzip archive; unpack it first",
    b"GIF8": "a GIF image; save it as PNG",
}
_HTML = re.compile(
    r"<(?:!doctype html|html|head|body|meta|div|p|h[1-6]|table|span|pre|section|ul|b|br|font)[\s>/]", re.I
)
_PROLOG = re.compile(r"(?:\s*+(?:<\?.*?\?>|<!--.*?-->))*+\s*", re.S)
# A comment or a code fence above JSON. Taken for prose, an export of many patients would be one note.
_REMARKS = re.compile(r'(?:\s*+(?://|#|```).*\n){1,9}(?=\s*(?:\[\s*)?\{\s*")')
_BINARY = "binary data in no format that is read"
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")


def read_any(content: bytes, source: Source) -> list[Entry]:
    if not content.strip():
        raise BadInput("empty file")
    if re.search(rb"(?:^|[\r\n\xbf])\s{0,8}%PDF-", content[:1024]):
        return read_pdf(content, source)
    if content.startswith(_IMAGES):
        return read_image(content, source)
    if content.startswith(b"PK\x03\x04"):
        return _read_zip(content, source)
    for magic, reason in _REFUSED.items():
        if content.startswith(magic):
            raise BadInput(reason)
    return _read_text(content, source)


def _read_zip(content: bytes, source: Source) -> list[Entry]:
    archive = limits.open_zip(content)
    if any(re.fullmatch(r"word/document\d*\.xml", name) for name in archive.namelist()):
        return docx.read_docx(archive, source)
    if "xl/workbook.xml" in archive.namelist():
        return records.read_workbook(content, source)
    raise BadInput("a ZIP archive that is neither DOCX nor XLSX; unpack it first")


def _read_text(content: bytes, source: Source) -> list[Entry]:
    try:
        text = decode(content, source.options.encoding).rstrip("\0\x1a")
    except BadInput:
        if b"\0" in content:
            raise BadInput(_BINARY) from None
        raise
    opening = text.lstrip()[:4096]
    if len(_CONTROL.findall(opening)) > 2 + len(opening) // 50 or not opening.strip("\0"):
        raise BadInput(_BINARY if opening else "holds no text")
    if opening.startswith("{\\rtf"):
        return rtf.read_rtf(text, source)
    if re.match(r'\{\s*(?:["}]|$)|\[\s*(?:\{|\[\s*[\[{"]|\]\s*$)', opening):
        return records.read_json(text, source)
    if remarks := _REMARKS.match(text):
        return records.read_json("\n" * remarks[0].count("\n") + text[remarks.end() :].rstrip("`\n"), source)
    if re.match(r"(?:MSH|FHS|BHS)[^\w\s]{4}", opening):
        return hl7.read_hl7(text, source)
    if opening.startswith("<") and (entries := _read_markup(text, source)) is not None:
        return entries
    if (entries := records.read_delimited(content, text, source)) is not None:
        return entries
    if source.file.name.lower().endswith(".pdf") and not source.locator and "endobj" in text:
        raise BadInput("corrupt PDF")
    return paged_note(text.rstrip("\f\n").split("\f"), (), source) if "\f" in text else [note(text, source)]


def _read_markup(text: str, source: Source) -> list[Entry] | None:
    prolog = _PROLOG.match(text)
    body = text[prolog.end() if prolog else 0 :][:2048]
    if _HTML.match(body):
        root = parse_html(text)
        for number, image in enumerate(root.iter("img"), 1):
            source.part(f"picture {number}").skip_picture(len(image.get("src", "")))
        return [note(markup_text(root), source, title=root.findtext("head/title") or "")]
    if not (text.lstrip().startswith("<?xml") or re.search("xmlns|ClinicalDocument|<!DOCTYPE", body)):
        return None
    root = parse_xml(text)
    if root.tag == "ClinicalDocument":
        return ccda.read_ccda(root, source)
    if "http://hl7.org/fhir" in root.nsmap.values():
        source.batch.resources.append((source, from_xml(root)))
        return []
    raise BadInput("XML that is neither C-CDA nor FHIR")
