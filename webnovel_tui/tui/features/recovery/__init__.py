"""Questions about files that changed outside the IDE, and the recycle bin."""
