"""Whole manuscripts: reading and splitting them, finding their names, and writing them out."""
