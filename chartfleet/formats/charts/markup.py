"""XML and HTML: parsing that reaches outside the file for nothing, and markup as lines of text."""

import re
from collections.abc import Iterator

from lxml import etree

from chartfleet.contracts.errors import BadInput
from chartfleet.formats import limits
from chartfleet.formats.charts.symbols import as_shown

Element = etree._Element

_BLOCKS = frozenset(
    """
    address article aside blockquote br caption dd div dl dt fieldset footer form h1 h2 h3 h4 h5 h6 header
    hr item legend li list main nav ol p paragraph section table ul
    """.split()  # noqa: SIM905
)
_UNSEEN = frozenset({"head", "script", "style", "template", "title"})
_SPAN = 100  # Of a cell, in rows or columns.
_REPEATED_CHARS = 200
_CLASS_RULE = re.compile(r"(?:^|[},])\s*+\w*+\.([\w-]++)\s*+(?=(?:,[^{}]{0,200})?\{[^{}]{0,999}line-through)")


def parse_xml(text: str) -> Element:
    """The root element, with namespaces taken off every tag."""
    if "<!ENTITY" in text:
        raise BadInput("XML that declares entities is not read; remove its DOCTYPE")
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(text.lstrip().encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        cause = "over the limit of nesting" if "depth" in error.msg else "corrupt XML"
        raise BadInput(f"{cause} at line {error.lineno}") from None
    for element in _shallow(root).iter(etree.Element):
        element.tag = str(element.tag).rpartition("}")[2]
    return root


def parse_html(text: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True, remove_comments=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    if root is None:
        raise BadInput("holds no text")
    if classes := {name for sheet in root.iter("style") for name in _CLASS_RULE.findall(sheet.text or "")}:
        for element in root.iterfind(".//*[@class]"):
            if not classes.isdisjoint(element.get("class", "").split()):
                element.set("revised", "delete")
    return _shallow(root)


def _shallow(root: Element) -> Element:
    if root.xpath("/*" * (limits.NESTING + 1)):
        raise BadInput(f"over the limit of {limits.NESTING} levels of nesting")
    return root


def markup_text(element: Element | None) -> str:
    """HTML or C-CDA narrative as text: a line for each paragraph, list item and table row."""
    lines = (line.strip() for line in _inner(element, False).split("\n")) if element is not None else ()
    return "\n".join(re.sub(r" {2,}", " ", line) for line in lines if line)


def row_text(cells: list[str]) -> str:
    """A table row on one line. Empty cells keep their place, so that columns still match the header."""
    flat = ["; ".join(filter(None, map(str.strip, cell.split("\n")))) for cell in cells]
    return " | ".join(flat).rstrip(" |") if any(flat) else ""


def struck(text: str) -> str:
    """Struck-out words, marked so that nobody takes them for standing. Each line has its own mark."""
    return re.sub(r"\S(?:.*\S)?", r"[deleted: \g<0>]", text)


def raised(text: str) -> str:
    """A superscript, so that 10³ does not become 103."""
    return f"^{text}" if text[:1].isdigit() else text


def span(count: str | None) -> int:
    """How many rows or columns a cell covers."""
    return min(max(int(count[:9]), 1), _SPAN) if count and count.isdecimal() else 1


def _is_struck(element: Element) -> bool:
    return (
        element.tag in ("del", "s", "strike")
        or element.get("revised") == "delete"
        or "line-through" in element.get("style", "")
        or "strike" in element.get("styleCode", "").lower()
    )


def _inner(element: Element, verbatim: bool) -> str:
    return "".join(_pieces(element, verbatim or element.tag in ("pre", "textarea")))


def _pieces(element: Element, verbatim: bool) -> Iterator[str]:
    font = re.search(r"^([\w ]+)|font-family:\W*([\w ]+)", element.get("face") or f";{element.get('style')}")

    def spaced(text: str | None) -> str:
        text = as_shown(text or "", font[1] or font[2] if font else "")
        return text if verbatim else re.sub(r"\s+", " ", text)

    above: dict[int, list[str]] = {}
    yield spaced(element.text)
    for child in element:
        if child.tag == "tr":
            row = _row(child, above, verbatim)
            yield f"\n{struck(row) if _is_struck(child) else row}\n"
        elif isinstance(child.tag, str) and child.tag not in _UNSEEN:
            yield _outer(child, verbatim)
        yield spaced(child.tail)


def _row(row: Element, above: dict[int, list[str]], verbatim: bool) -> str:
    """A row with each cell in its column. `above` holds, by column, the cells that reach down from others."""
    own = [(cell, _outer(cell, verbatim)) for cell in row if isinstance(cell.tag, str)]
    covered = {column: texts.pop() for column, texts in above.items() if texts}
    # A row that holds a table, or one cell, only lays out the page.
    if (len(own) == 1 and not covered) or row.find("*/table") is not None:
        return "\n".join(text for _, text in own)
    cells: list[str] = []
    for cell, text in own:
        while len(cells) in covered:
            cells.append(covered.pop(len(cells)))
        for part in [text, *[""] * (span(cell.get("colspan")) - 1)]:
            if len(cells) < limits.COLUMNS and (below := span(cell.get("rowspan")) - 1):
                above[len(cells)] = [part if len(part) <= _REPEATED_CHARS else ""] * below
            cells.append(part)
    cells += (covered.get(column, "") for column in range(len(cells), max(covered, default=0) + 1))
    return row_text(cells)


def _outer(element: Element, verbatim: bool) -> str:
    tag = element.tag
    if tag == "input":
        kind = element.get("type", "").lower()
        if kind in ("checkbox", "radio"):
            return " ☐ " if element.get("checked") is None else " ☒ "
        return "" if kind in ("hidden", "password", "submit", "button") else f" {element.get('value', '')} "
    if tag == "select":
        return " " + ", ".join(_inner(option, False) for option in element.iterfind(".//option[@selected]"))
    text = _inner(element, verbatim)
    if _is_struck(element):
        text = f" {struck(text)} "
    if tag == "sup":
        return raised(text)
    if tag == "content" and element.tail is None and element.getnext() is not None:
        return f"{text} "  # Vendors set one value after another with nothing between them.
    return f"\n{text}\n" if tag in _BLOCKS or tag == "pre" else text
