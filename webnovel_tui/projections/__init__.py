"""Layer 6: the stores folded from the record, and the questions they answer."""
