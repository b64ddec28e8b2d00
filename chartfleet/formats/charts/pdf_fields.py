"""What was typed onto a PDF's page, which its text layer does not hold."""

import ctypes
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as raw

from chartfleet.formats.forms.pdf.labels import PageLabels
from chartfleet.formats.forms.pdf.page_text import Box, phrases_on

_GENERIC_NAME = re.compile(
    r"(?:text|check|radio|untitled|undefined|f)(?![a-z])|.*(?:field|list|box)\d*$", re.I
)
_MOST_LABELLED = 1_000  # Beyond so many boxes on a page, finding labels is slow and names stand in.


@dataclass(frozen=True)
class _Widget:
    box: Box
    name: str
    tooltip: str
    value: str
    """For a box that is ticked, the name that is stored for its option."""
    is_tick: bool


def typed_lines(form: Any, page: Any) -> Iterator[str]:
    """Comments, and `label: value` for each field that was filled in."""
    widgets = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        comment = (
            _key(annotation, b"Contents") if kind in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_TEXT) else ""
        )
        if kind == raw.FPDF_ANNOT_WIDGET:
            widgets.append(_widget(form, annotation, page.get_rotation()))
        raw.FPDFPage_CloseAnnot(annotation)
        if comment:
            yield comment
    if filled := [widget for widget in widgets if widget.value]:
        near = widgets if len(widgets) <= _MOST_LABELLED else []
        boxes, ticks = [each.box for each in near], [each.box for each in near if each.is_tick]
        labels = PageLabels(phrases_on(page, boxes) if near else [], boxes, ticks)
        yield from (_line(widget, labels) for widget in filled)


def _widget(form: Any, annotation: Any, rotation: int) -> _Widget:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    box = Box.turned((rect.left, rect.bottom, rect.right, rect.top), rotation)
    state = _key(annotation, b"AS")

    def field(getter: Callable[..., int], key: bytes) -> str:
        # Some tools drop the form's catalogue and leave its widgets.
        return (_string(getter, form, annotation) if form else "") or _key(annotation, key)

    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form else None
    is_tick = bool(state) or kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
    if is_tick:
        is_on = state != "Off" and (state or raw.FPDFAnnot_IsChecked(form, annotation))
        value = field(raw.FPDFAnnot_GetFormFieldExportValue, b"AS") if is_on else ""
    else:
        value = "" if kind == raw.FPDF_FORMFIELD_SIGNATURE else field(raw.FPDFAnnot_GetFormFieldValue, b"V")
    name = re.sub(r"\[\d+\]", "", field(raw.FPDFAnnot_GetFormFieldName, b"T")).rpartition(".")[2]
    return _Widget(box, name, field(raw.FPDFAnnot_GetFormFieldAlternateName, b"TU"), value, is_tick)


def _line(widget: _Widget, labels: PageLabels) -> str:
    box, value, used = widget.box, widget.value, []
    if widget.is_tick:
        # In "Yes ☒  No ☐" words stand on both sides of a box; the nearer are its own.
        sides = [(each.box.left - box.right, each) for each in [labels.right_of(box)] if each]
        sides += [(box.left - each.box.right, each) for each in [labels.left_of(box, 20)] if each]
        used = [each for _, each in sides if not each.text.endswith((":", "?"))]
        if re.fullmatch(r"(?i)(?:choice|option|on)?[ _]*\d*", value):
            value = next(
                (each.text for _, each in sorted(sides, key=lambda side: side[0]) if each in used), ""
            )
        value = f"☒ {value}".strip()
        used = [*labels.captions, *used]
    if widget.tooltip and widget.tooltip != widget.name:
        return f"{widget.tooltip.rstrip(': ')}: {value}"
    # A label found by position can be a neighbour's, so a name that its author chose stays beside it.
    is_generic = _GENERIC_NAME.match(widget.name)
    label = labels.label(box, used).rstrip(": ")
    if label and not is_generic and widget.name.lower() not in label.lower():
        label = f"{label} ({widget.name})"
    return f"{label or widget.name}: {value}"


def _key(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return "\n".join(buffer.raw[:-2].decode("utf-16-le", errors="replace").strip().splitlines())
