"""Where a book's files are, and how they are kept: safe writes, the lock, history, the journal and git."""
