"""Earlier versions of the open file."""
