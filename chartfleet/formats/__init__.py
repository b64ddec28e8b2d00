"""Readers for charts and forms, and exporters for results."""
