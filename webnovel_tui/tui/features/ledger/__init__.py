"""The ledger's panes, and the dialogs in which the author makes rulings."""
