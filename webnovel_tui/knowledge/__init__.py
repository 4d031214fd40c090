"""Layer 1: the craft tables, the genre profiles, and search over them."""
