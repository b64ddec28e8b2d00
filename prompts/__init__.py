"""Committed prompt snapshots, and how a name resolves."""
