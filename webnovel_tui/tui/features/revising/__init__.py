"""Impact, renaming and restructuring in the IDE."""
