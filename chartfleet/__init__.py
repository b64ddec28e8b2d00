"""All that a backend imports."""
