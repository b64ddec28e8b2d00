"""The worker's environment."""
