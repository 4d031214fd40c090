"""Bringing the record level with whatever was done to the book's files outside the program."""
