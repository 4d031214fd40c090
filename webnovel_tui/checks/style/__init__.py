"""Rules about the prose itself, which need nothing but text."""
