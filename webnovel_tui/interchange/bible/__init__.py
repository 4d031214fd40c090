"""Reading the story bible, whatever shape its pages have, as entities and facts. It uses no model."""
