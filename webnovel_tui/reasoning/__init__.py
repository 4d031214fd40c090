"""Layer 2: route a genre, collect rows, and settle their conflicts."""
