"""The book at the cursor: the card of a name, its mentions, completion, and notes from a selection."""
