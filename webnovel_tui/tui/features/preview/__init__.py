"""The open chapter as a phone's reading app would show it."""
