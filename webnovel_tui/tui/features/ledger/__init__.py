"""Panes for what the book knows, and the author's rulings on it."""
