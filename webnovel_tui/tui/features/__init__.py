"""One folder a feature. Its `feature.py` loads at start-up, and the rest of it on first use."""
