"""The search box, and setting up search by meaning."""
