"""Model set-up, costs, prompts, copy and paste, and small edits."""
