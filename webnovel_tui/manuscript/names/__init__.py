"""Finding the people, places and factions of a text, with no model."""
