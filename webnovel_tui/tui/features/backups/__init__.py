"""The second copy of a book."""
