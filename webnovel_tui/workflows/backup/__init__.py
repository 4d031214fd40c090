"""Backups in the book's own repository, the second copy outside it, and restoring from one."""
