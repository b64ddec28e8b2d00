"""An item's shipped value, and values as people read them."""

from decimal import Decimal

from chartfleet.contracts.audit import DateWindow
from chartfleet.contracts.results import ItemResult, Scalar, Status, Value


def shipped(item: ItemResult) -> list[Scalar]:
    """The values of an answered field. Whatever was only proposed is never among them."""
    if item.status is not Status.ANSWERED or item.value is None:
        return []
    return item.value if isinstance(item.value, list) else [item.value]


def in_words(value: Value) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "Yes" if value else "No"
        case list():
            return "; ".join(map(in_words, value))
        case float():
            return f"{Decimal(repr(value)):f}".removesuffix(".0")
    return str(value)


def window_in_words(window: DateWindow | None) -> str:
    if window is None:
        return ""
    return f"{window} (anchor: {window.anchor})" if window.anchor else str(window)
