"""The five writers. Nothing else writes a store."""
