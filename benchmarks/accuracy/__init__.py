"""How often shipped answers are right, on public labelled notes and on invented charts."""
