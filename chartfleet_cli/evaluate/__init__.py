"""What `chartfleet eval` reads, runs and shows."""
