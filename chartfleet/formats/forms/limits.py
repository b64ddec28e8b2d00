"""Limits on a form's file. Those on its fields are in chartfleet.contracts.forms."""

MAX_FILE_BYTES = 25 * 2**20
MAX_YAML_CHARS = 5 * 2**20
MAX_VALUES = 500_000
"""In a YAML or JSON file, with aliases expanded."""
MAX_NESTING = 64
MAX_PDF_PAGES = 300
MAX_PAGE_WIDGETS = 1_000
