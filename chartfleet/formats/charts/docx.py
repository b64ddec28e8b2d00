"""DOCX, as it reads once its tracked changes are accepted."""

import re
import zipfile
from collections.abc import Iterator

from chartfleet.formats.charts.markup import Element, parse_xml, raised, row_text, struck
from chartfleet.formats.charts.notes import note
from chartfleet.formats.charts.source import Entry, Source
from chartfleet.formats.text import decode

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, formatting, and the second copy that Word keeps of each text box.
_UNSEEN = frozenset({"del", "moveFrom", "pPr", "rPr", "Fallback"})
_SYMBOLS = {"F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0A8": "☐", "F06F": "☐", "F0FC": "✓"}
_SYMBOLS |= {"F0B0": "°", "F0B1": "±", "F06D": "µ", "F0A3": "≤", "F0B3": "≥"}


def read_docx(archive: zipfile.ZipFile, source: Source) -> list[Entry]:
    texts = []
    for part in ("header", "document", "footnotes", "endnotes", "comments", "footer"):
        for name in sorted(archive.namelist()):
            if re.fullmatch(rf"word/{part}\d*\.xml", name):
                texts.append(_text(parse_xml(decode(archive.read(name), "utf-8"))).strip())
    for member in archive.infolist():
        if member.filename.startswith("word/media/"):
            source.part(member.filename).skip_picture(member.file_size)
        elif member.filename.startswith("word/embeddings/") and member.file_size:
            source.part(member.filename).skip("a file inside a DOCX is not read; add it by itself")
        elif re.search(r"afchunk[^/]*$", member.filename, re.I):  # HTML or RTF that Word merges on opening.
            parts = source.part(member.filename).read(archive.read(member))
            texts += (entry.document.text for entry in parts)
    return [note("\n".join(dict.fromkeys(filter(None, texts))), source)]


def _text(element: Element) -> str:
    return "".join(_pieces(element))


def _pieces(element: Element) -> Iterator[str]:
    for child in element:
        tag = str(child.tag)
        if tag == "t":
            yield child.text or ""
        elif tag in _MARKS:
            yield _MARKS[tag]
        elif tag == "sym":
            yield _SYMBOLS.get(child.get(f"{_W}char", "").upper(), "\ufffd")
        elif tag == "checkBox":
            yield "☒" if _is_on(child, "checked" if child.find("checked") is not None else "default") else "☐"
        elif tag == "tr":
            yield row_text([_text(cell) for cell in child if cell.tag in ("tc", "sdt")]) + "\n"
        elif tag == "r":
            yield _run(child)
        elif tag not in _UNSEEN:
            yield _text(child) + ("\n" if tag == "p" else "")


def _run(run: Element) -> str:
    text = "" if _is_on(run, "rPr/vanish") else _text(run)
    if _is_on(run, "rPr/strike") or _is_on(run, "rPr/dstrike"):
        return struck(text)
    return text if run.find(f"rPr/vertAlign[@{_W}val='superscript']") is None else raised(text)


def _is_on(element: Element, path: str) -> bool:
    switch = element.find(path)
    return switch is not None and switch.get(f"{_W}val") not in ("0", "false", "off")
