"""Steps 1-6 in the IDE: the bar, and how each result is shown and approved."""
