"""Search over one chart."""
