"""Suggesting new names, with no model."""
