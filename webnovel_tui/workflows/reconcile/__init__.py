"""Updating the record after the book's files were renamed, edited or damaged outside the program."""
