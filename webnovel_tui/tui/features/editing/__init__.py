"""Saving, finding, focus mode and the author's other editor."""
