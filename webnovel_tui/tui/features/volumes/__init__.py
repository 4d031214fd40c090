"""Starting, renaming and merging volumes."""
