"""The author's notes in chapters, and the idea inbox."""
