"""Check boxes and radio buttons as a boolean or a choice."""

import re
from collections.abc import Sequence

from chartfleet.contracts.forms import FieldType, option_key
from chartfleet.formats.forms.pdf.labels import PageLabels
from chartfleet.formats.forms.pdf.page_text import Box, Phrase
from chartfleet.formats.forms.pdf.widgets import PdfField, Widget
from chartfleet.formats.forms.pdf.wording import says_something


def describe_buttons(found: PdfField, tooltip: str, labels: PageLabels) -> None:
    here = [widget for widget in found.widgets if widget.page == found.widgets[0].page]
    captions = _captions(here, labels)
    states = {widget.on_state for widget in found.widgets}
    if len(states) == 1 and len({each.text for each in captions.values()}) <= 1:
        found.type = FieldType.BOOLEAN
        caption = captions.get(here[0])
        asked = labels.label(_row_start(here[0], labels), list(captions.values()))
        text = caption.text if caption else ""
        bare = len(text.split()) <= 3 and asked.endswith((":", "?", ")"))
        found.question = tooltip or (f"{asked} > {text}" if text and bare else text or asked)
        return
    found.type = FieldType.CHOICE
    tooltips = {widget.tooltip for widget in found.widgets}
    own_tooltips = len(tooltips - {""}) == len(found.widgets)
    by_state: dict[str, str] = {}
    for number, widget in enumerate(found.widgets, 1):
        if widget.on_state in by_state and len(states) > 1:
            found.options[by_state[widget.on_state]].append(widget)
            continue
        label = (captions[widget].text if widget in captions else "") or _stored_label(widget)
        head = labels.column_head(widget.box) if widget in here else None
        label = label or (
            widget.tooltip if own_tooltips else head.text if head and head.box.width < 90 else ""
        )
        if not label or option_key(label) in map(option_key, found.options):
            found.unsupported = "its boxes have no labels of their own: write its options in the YAML"
            label = f"box {number}"
        by_state[widget.on_state] = label
        found.options[label] = [widget]
    shared = _group_tooltip(found.widgets[0], found.id) if own_tooltips else tooltip
    start = (
        min((captions[here[0]].box, here[0].box), key=lambda box: box.left)
        if here[0] in captions
        else here[0].box
    )
    found.question = shared or labels.label(start | here[0].box, list(captions.values()))


def _group_tooltip(widget: Widget, name: str) -> str:
    """The tooltip of the whole group, where each of its buttons has another."""
    text = str(widget.field.get("/TU", "")) if widget.field is not widget.lineage[0] else ""
    return text if says_something(text, name) else ""


def _row_start(widget: Widget, labels: PageLabels) -> Box:
    """The first of the check boxes in this one's row, before which their question stands."""
    row = [
        box
        for box in labels.boxes
        if box.beside(widget.box) and box.width < 30 and 0 <= widget.box.left - box.left < 150
    ]
    return min(row, key=lambda box: box.left, default=widget.box)


def _captions(widgets: Sequence[Widget], labels: PageLabels) -> dict[Widget, Phrase]:
    """The words beside each button, all taken from one side, so that none is given to its neighbour."""
    right = {widget: each for widget in widgets if (each := labels.right_of(widget.box))}
    left = {widget: each for widget in widgets if (each := labels.left_of(widget.box, 20))}
    if len(right) == len(widgets):
        return right
    return left if len(left) == len(widgets) else {} if left and right else right


def _stored_label(widget: Widget) -> str:
    state = widget.on_state[1:]
    if state.isdigit() and int(state) < len(widget.listed):
        state = widget.listed[int(state)][1]
    generic = re.fullmatch(r"(?i)(choice|option|radio|button|value|on|opt)?[\s_]*\d*", state)
    return "" if generic else state.replace("_", " ").strip()
