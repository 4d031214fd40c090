"""Every replacement of a private part of Textual, each with its reason."""
