"""Create a book: by the wizard, from one instruction, or as a copy of the demo."""
