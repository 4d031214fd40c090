"""Changing and reading the ledger: commits, rulings, the author's queue and entity cards."""
