"""The entry point: thin commands, one of which starts the IDE."""
