"""The IDE: a small shell, and features that plug into it."""
