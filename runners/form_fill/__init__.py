"""Answering one field of a form."""
