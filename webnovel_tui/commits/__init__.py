"""Layer 5: facts, disambiguation, the verdict and rulings."""
