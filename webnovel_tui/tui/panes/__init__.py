"""The bodies of the tabs around the editor."""
