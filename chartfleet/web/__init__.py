"""The HTTP API and the review page: a thin skin over Client. It needs the `web` extra."""
