"""The author's files: paths, chapters, outlines, settings, safe writes, history and the lock."""
