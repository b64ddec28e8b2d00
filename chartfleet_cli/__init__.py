"""The chartfleet command: wiring and display only."""
