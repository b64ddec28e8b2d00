"""XML and HTML: parsing that reaches outside the file for nothing, and markup as lines of text."""

import re
from collections.abc import Iterator

from lxml import etree

from chartfleet.contracts.errors import BadInput
from chartfleet.formats import limits

Element = etree._Element

_BLOCKS = frozenset(
    """
    address article aside blockquote br caption dd div dl dt fieldset footer form h1 h2 h3 h4 h5 h6 header
    hr item legend li list main nav ol p paragraph section table ul
    """.split()  # noqa: SIM905
)
_UNSEEN = frozenset({"head", "script", "style", "template", "title"})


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
    """Struck-out words, marked so that nobody takes them for standing. The spaces around them stay."""
    return text.replace(words, f"[deleted: {words}]", 1) if (words := text.strip()) else text


def raised(text: str) -> str:
    """A superscript, so that 10³ does not become 103."""
    return f"^{text}" if text[:1].isdigit() else text


def _inner(element: Element, verbatim: bool) -> str:
    return "".join(_pieces(element, verbatim or element.tag in ("pre", "textarea")))


def _pieces(element: Element, verbatim: bool) -> Iterator[str]:
    def spaced(text: str | None) -> str:
        return (text or "") if verbatim else re.sub(r"\s+", " ", text or "")

    yield spaced(element.text)
    for child in element:
        if isinstance(child.tag, str) and child.tag not in _UNSEEN:
            yield _outer(child, verbatim)
        yield spaced(child.tail)


def _outer(element: Element, verbatim: bool) -> str:
    tag = element.tag
    if tag == "tr":
        cells = [_inner(cell, verbatim) for cell in element if isinstance(cell.tag, str)]
        # A row that holds a table, or one cell, only lays out the page.
        is_layout = len(cells) == 1 or element.find("*/table") is not None
        return "\n" + ("\n".join(cells) if is_layout else row_text(cells)) + "\n"
    if tag == "input":
        kind = element.get("type", "").lower()
        if kind in ("checkbox", "radio"):
            return " ☐ " if element.get("checked") is None else " ☒ "
        return "" if kind in ("hidden", "password", "submit", "button") else f" {element.get('value', '')} "
    if tag == "select":
        return " " + ", ".join(_inner(option, False) for option in element.iterfind(".//option[@selected]"))
    text = _inner(element, verbatim)
    if (
        tag in ("del", "s", "strike")
        or element.get("revised") == "delete"
        or "line-through" in element.get("style", "")
    ):
        text = f" {struck(text)} "
    if tag == "sup":
        return raised(text)
    if tag == "content" and element.tail is None and element.getnext() is not None:
        return f"{text} "  # Vendors set one value after another with nothing between them.
    return f"\n{text}\n" if tag in _BLOCKS or tag == "pre" else text
