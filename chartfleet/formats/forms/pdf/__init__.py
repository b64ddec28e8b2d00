"""Fillable PDFs."""
