"""Changes that reach across the whole book: renaming an entity, and restructuring chapters."""
