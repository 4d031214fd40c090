"""The unattended pipeline: resumable stages over the same workflows that the IDE uses."""
