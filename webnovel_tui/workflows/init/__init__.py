"""From an idea to a book on disk."""
