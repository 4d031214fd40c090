"""Continuity rules: where a chapter contradicts the ledger. When in doubt, a rule reports nothing."""
