"""Bytes as text."""

from chartfleet.contracts.errors import BadInput

# Among all the world's code pages, a note with one accent in it is a coin toss.
_LIKELY = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]


def decode(content: bytes, encoding: str | None = None) -> str:
    """The text of a file, with no byte-order mark and with `\\n` ending its lines."""
    from chardet import detect

    encoding = encoding or detect(content, include_encodings=_LIKELY, max_bytes=len(content) + 1)["encoding"]
    try:
        text = content.decode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise BadInput(
            f"not text in the encoding {encoding!r}; save it as UTF-8, or name its encoding"
        ) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
