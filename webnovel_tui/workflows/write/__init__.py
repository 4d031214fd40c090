"""Steps 1-6. Each step keeps what it made in the chapter's work folder, so a run resumes anywhere."""
