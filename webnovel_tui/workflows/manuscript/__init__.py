"""Importing a manuscript as a book, and exporting chapters."""
