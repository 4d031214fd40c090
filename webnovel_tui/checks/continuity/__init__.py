"""Where a chapter contradicts the ledger. Rules cannot judge meaning, so in doubt they say nothing."""
