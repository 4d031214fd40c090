"""Chinese text with no book in sight: counting, numerals, story time, words, similarity and diffs."""
