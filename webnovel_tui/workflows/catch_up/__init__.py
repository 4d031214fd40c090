"""Names and facts for chapters that were written elsewhere."""
