"""Finding names and facts in a book that was written elsewhere."""
