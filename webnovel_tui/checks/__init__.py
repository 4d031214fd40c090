"""Rules that need no model: continuity, typesetting, repetition and the impact of an edit."""
