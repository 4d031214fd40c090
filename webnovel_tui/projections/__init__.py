"""Layer 6: the stores derived from the record, and as-of queries on them. All SQL is in this package."""
