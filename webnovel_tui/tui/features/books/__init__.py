"""The welcome screen, opening and closing books, and leaving."""
