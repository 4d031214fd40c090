"""The read-only health report."""
