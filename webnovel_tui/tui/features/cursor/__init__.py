"""The name at the cursor: its hover card, its mentions, completion, and facts from a selection."""
