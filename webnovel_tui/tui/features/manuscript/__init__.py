"""Import, export and copying for publishing."""
