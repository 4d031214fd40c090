"""Writing unattended: stages over the same workflows that the IDE uses, resumable at any point."""
