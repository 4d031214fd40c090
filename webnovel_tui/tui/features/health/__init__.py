"""Adopting a webnovel-writer book, and the health report."""
