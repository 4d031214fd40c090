"""Starting a book, planning a volume, and the knowledge behind both."""
