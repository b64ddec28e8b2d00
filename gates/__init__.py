"""Pure, deterministic decisions about a draft."""
