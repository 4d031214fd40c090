"""Search over prose, summaries, facts and settings."""
