"""Checks while typing, and the problems pane."""
