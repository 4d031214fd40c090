"""Folding panes, the theme and the language."""
