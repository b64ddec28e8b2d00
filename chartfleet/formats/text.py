"""Bytes as text."""

from chartfleet.contracts.errors import BadInput

# Among all the world's code pages, a note with one accent in it is a coin toss. The threshold is
# high because HL7 and tables are mostly punctuation, which the library would take for a wrong guess.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "mac_roman"]


def decode(content: bytes, encoding: str | None = None) -> str:
    """The text of a file, with no byte-order mark and with `\\n` ending its lines."""
    from charset_normalizer import from_bytes

    if encoding:
        try:
            text = content.decode(encoding)
        except (LookupError, UnicodeError):
            raise BadInput(f"not text in the encoding {encoding!r}") from None
    elif matches := from_bytes(content, cp_isolation=_ENCODINGS, threshold=10):
        # The library ranks by looks, and can put "98.6Â°F" above the valid UTF-8 that it came from.
        text = str(min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset))
    else:
        raise BadInput("not text in a known encoding; save it as UTF-8, or name its encoding")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
