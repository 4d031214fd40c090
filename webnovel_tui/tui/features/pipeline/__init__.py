"""The pipeline in the IDE: starting and watching a run, the morning queue, and the long-lived assets."""
