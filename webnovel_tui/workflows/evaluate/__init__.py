"""How well the configured model extracts and reviews, measured on the demo book."""
