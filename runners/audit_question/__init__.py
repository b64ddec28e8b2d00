"""Grades one pass/fail audit question."""
