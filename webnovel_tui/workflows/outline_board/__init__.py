"""The outline board: a volume as one row a chapter, and changes to those rows."""
