"""What the IDE and the command line both run."""
