"""The new-book wizard, volume planning, and the knowledge and contracts panes."""
