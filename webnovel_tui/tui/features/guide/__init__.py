"""The palette, the menu, the help and the first-run card."""
