"""How much one request may hold or ask for. docs/http.md lists these."""

PAGE_BYTES = 1_000_000
"""A body outside /v1, where the sender may have no key."""
BODY_BYTES = 5_000_000
UPLOAD_BYTES = 100_000_000
"""A body on a route that takes files."""
FILES = 1_000
NESTING = 100
VALUES = 500_000
"""In one JSON body."""
PAGE_SIZE = 500
STREAMS = 200
"""Event streams that one entity has open on one server."""
