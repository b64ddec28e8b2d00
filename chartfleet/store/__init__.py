"""SQL, the one source of truth. Private: backends go through Client."""
