"""The outline board: a volume as one row a chapter."""
