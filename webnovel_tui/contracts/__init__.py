"""Layer 3: the contracts, which are the JSON rules for the book, a volume, a chapter and its review."""
