"""The errors that a caller can meet."""


class ChartfleetError(Exception):
    """The base of every error below."""


class BadInput(ChartfleetError, ValueError):
    """Something the caller gave is wrong. Nothing was stored or queued."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Conflict(BadInput):
    """The request contradicts what is stored, as an idempotency key reused with another payload does."""


class NotFound(ChartfleetError, LookupError):
    """This entity has nothing with that id."""


class MissingExtra(ChartfleetError):
    def __init__(self, extra: str, purpose: str) -> None:
        super().__init__(
            f"{purpose} needs the '{extra}' extra: run pip install '.[{extra}]' in Chartfleet's source folder"
        )
        self.extra = extra


class Unavailable(ChartfleetError):
    """The database, or something else that the operator runs, is not ready."""
