"""What a book is: its settings, chapters, outlines and story bible. It knows nothing of facts."""
