"""Layer 4: the five-part brief, within a budget."""
