"""Layer 3: what the book, a volume, a chapter and its review are held to."""
