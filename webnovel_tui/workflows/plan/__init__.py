"""Planning a volume: its beats, its timeline, then its chapters."""
