"""Answers one turn of a chat about a chart."""
